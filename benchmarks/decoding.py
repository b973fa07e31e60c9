"""Beam search over 1,000 clips, beside one clip at a time with a model call per word."""

import aac_helpers as aac
from benchmarks._timing import timed
from tests.textbook import one_clip_at_a_time


def main():
    writer = aac.CaptionWriter()
    captioner, settings = writer.captioner, writer.settings
    clips = [clip for clip in aac.audiocaps("train") if clip.labels][:1000]
    inputs = [settings.from_labels(clip.labels, "brief") for clip in clips]
    decoding = aac.Decoding(no_repeat=0, grammar=False)
    ours, fast = timed(lambda: captioner.caption_inputs(inputs, decoding))
    theirs, slow = timed(lambda: [one_clip_at_a_time(captioner, one, decoding) for one in inputs])
    same = sum(a == b for a, b in zip(ours, theirs, strict=True))
    print(f"one at a time {slow:.1f} s; batched {fast:.2f} s ({slow / fast:.0f} times faster)")
    print(f"{same} of {len(inputs)} captions are the same")


if __name__ == "__main__":
    main()

"""Beam search over 1,000 clips, beside one clip at a time with a model call per word."""

import numpy as np

import aac_helpers as aac
from aac_helpers.captioning.batches import pad_inputs
from aac_helpers.keras_startup import import_keras
from aac_helpers.text.vocabulary import EOS, PAD, SOS, UNK
from benchmarks._timing import timed

ops = import_keras().ops


def one_clip_at_a_time(captioner, inputs, decoding):
    """A textbook beam search, with no rules against repeats. All beams share each model call."""
    encoder, decoder = captioner.network.encoder, captioner.network.decoder
    memory, valid = encoder(*map(ops.convert_to_tensor, pad_inputs([inputs], encoder.stride)))
    beams = [(0.0, [SOS], np.array(decoder.start(memory, valid, 1))[0, 0])]
    for step in range(decoding.max_words + 1):
        growing = [beam for beam in beams if beam[1][-1] != EOS]
        if not growing:
            break
        last = ops.convert_to_tensor([[[tokens[-1]] for _, tokens, _ in growing]])
        states = ops.convert_to_tensor(np.array([[state for _, _, state in growing]]))
        logits, states, _ = decoder(last, states, memory, valid)
        log_p = np.array(ops.log_softmax(logits[0, :, -1]))
        log_p[:, [PAD, SOS, UNK] + [EOS] * (step == 0)] = -np.inf
        beams = [beam for beam in beams if beam[1][-1] == EOS]
        for (total, tokens, _), row, state in zip(growing, log_p, np.array(states[0]), strict=True):
            best = np.argpartition(-row, decoding.candidates)[: decoding.candidates]
            beams += [(total + row[word], [*tokens, word], state) for word in best]
        beams = sorted(beams, key=lambda beam: -beam[0])[: decoding.candidates]

    def rank(beam):
        return beam[1][-1] == EOS, beam[0] / (len(beam[1]) - 1) ** decoding.length_penalty

    return captioner.vocabulary.decode(max(beams, key=rank)[1][:-1])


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

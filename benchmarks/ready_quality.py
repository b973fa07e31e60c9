"""The ready captioner on test data, with the tagger in `AAC_TAGGER`. Tune nothing on this."""

import os
from dataclasses import replace
from pathlib import Path

import numpy as np

import aac_helpers as aac
from aac_helpers.corpora.sound_classes import ESC10_CLASSES, named_classes
from aac_helpers.metrics.cider import DocumentFrequencies
from aac_helpers.text.vocabulary import DANGLING_WORDS, FUNCTION_WORDS

CALIBRATIONS = {
    "as it is": lambda p: p,
    "times 2, capped at 1": lambda p: np.minimum(1, 2 * p),
    "times 0.3": lambda p: 0.3 * p,
    "square root": np.sqrt,
    "squared": np.square,
}


def report(what, per_clip):
    means = np.random.default_rng(0).choice(per_clip, (10_000, len(per_clip))).mean(axis=1)
    low, high = np.percentile(means, [2.5, 97.5])
    print(f"{what}: {np.mean(per_clip):.3f} (95%: {low:.3f}-{high:.3f}, {len(per_clip)} clips)")


def is_broken(caption):
    said = aac.words(caption)
    content = [word for word in said if word not in FUNCTION_WORDS]
    return said[-1] in DANGLING_WORDS or len(set(content)) < len(content)


def main():
    describer = aac.Describer()
    writer, written = describer.writer, []
    print(f"Tagger: {describer.tagger.name}")

    clips = aac.audiocaps("test")
    written += writer.from_labels([clip.labels for clip in clips], style="brief")
    report("AudioCaps test, CIDEr-D", aac.CiderD([c.captions for c in clips]).score(written))

    references = aac.clotho_captions("validation")
    paths = sorted(Path(os.environ["AAC_TEST_DATA"], "clotho-sample/validation").glob("*.wav"))
    frequencies = DocumentFrequencies.of(list(references.values()))
    cider = aac.CiderD([references[path.name.strip()] for path in paths], frequencies)
    captions = [one.caption for one in describer.describe_files(paths)]
    written += captions
    report("Clotho sample, CIDEr-D", cider.score(captions))
    constant = aac.best_constant_caption(list(aac.clotho_captions("train").values()))
    report("  the constant caption", cider.score([constant] * len(paths)))

    files = aac.esc10_files(5)
    tags = [describer.listen(path)[0].heard for path in files]  # as `aac caption` hears them
    for name, change in CALIBRATIONS.items():
        changed = [
            replace(one, probabilities=change(one.probabilities), timeline=change(one.timeline))
            for one in tags
        ]
        for style in ("detailed", "brief"):
            captions = writer.from_tags(changed, style=style)
            written += captions
            pairs = zip(files.values(), captions, strict=True)
            right = [kind in named_classes(caption, ESC10_CLASSES) for kind, caption in pairs]
            report(f"ESC-10 fold 5, source named, {style}, {name}", right)
    print(f"{sum(map(is_broken, written))} of {len(written)} captions repeat a word or break off")


if __name__ == "__main__":
    main()

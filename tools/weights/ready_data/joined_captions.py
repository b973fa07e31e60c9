"""Generated captions that join two short ones, to teach order and unusual pairs of sounds."""

from collections import Counter
from collections.abc import Sequence
from random import Random

import numpy as np

from aac_helpers.arrays import Floats
from aac_helpers.text.vocabulary import CONJUNCTIONS, words

SEQUENCE_WORDS = frozenset({"then", "followed", "before", "afterwards", "finally"})

_JOINTS = SEQUENCE_WORDS | CONJUNCTIONS | {"with", "after"}


def joined_captions(
    captions: Sequence[str], guesses: Floats, count: int
) -> list[tuple[str, Floats]]:
    """(caption, label probabilities), from captions of one sound and their guesses."""
    spoken = [words(caption) for caption in captions]
    # A whole clause has a verb: "a dog barks" or "a dog is barking", but not "loud barking".
    single = [
        number
        for number, said in enumerate(spoken)
        if 3 <= len(said) <= 6
        and _JOINTS.isdisjoint(said)
        and ({"is", "are"} & set(said) or (said[0] in ("a", "an") and said[2].endswith("s")))
    ]
    main_label = {number: int(guesses[number].argmax()) for number in single}
    sizes = Counter(main_label.values())
    random = Random(0)
    # Rare sounds are drawn nearly as often as common ones.
    drawn = random.choices(single, [sizes[main_label[n]] ** -0.7 for n in single], k=2 * count)
    joined = []
    for first, second in zip(drawn[::2], drawn[1::2], strict=True):
        if main_label[first] != main_label[second]:
            joint = random.choice([["and", "then"], ["and"], ["while"]])
            said = spoken[first] + joint + spoken[second]
            both = np.maximum(*(guesses[n] / guesses[n].max() for n in (first, second)))
            joined.append((" ".join(said), 0.7 * both))
    return joined

"""Choosing a scene that shows a point clearly."""

from collections.abc import Sequence
from itertools import pairwise

from aac_helpers.corpora.corpus import Clip, Corpus
from aac_helpers.corpora.sound_classes import named_classes


def clearest_first(
    corpus: Corpus, captions: Sequence[str], kind: str = "", split: str = "validation"
) -> list[int]:
    """A split's scenes by number, from the clearest to the least clear.

    First come those of three separate sounds, one of which is `kind`, and among them those whose
    captions make the fewest mistakes.
    """

    def faults(number: int) -> tuple[bool, int, bool, int]:
        events = corpus.split(split)[number].events
        present = {event.kind for event in events}
        overlap = any(a.end > b.start for a, b in pairwise(events))
        mistakes = len(named_classes(captions[number], corpus.classes) ^ present)
        return kind not in present, -len(events), overlap, mistakes

    return sorted(range(len(captions)), key=faults)


def clear_example(corpus: Corpus, captions: Sequence[str]) -> Clip:
    """The first test scene of `clearest_first`."""
    return corpus.test[clearest_first(corpus, captions, split="test")[0]]

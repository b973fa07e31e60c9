"""Whether captions name the sounds that are really there.

    F1 = 2 * named and present / (named + present), each summed over all clips

Mesaros et al. (2016), "Metrics for polyphonic sound event detection", call this micro-averaging.
"""

from collections.abc import Mapping, Sequence

from aac_helpers.corpora.corpus import Clip
from aac_helpers.corpora.sound_classes import SoundClass, named_classes
from aac_helpers.errors import AacError
from aac_helpers.metrics.checking import check_candidates
from aac_helpers.metrics.tally import Tally


def event_f1(
    captions: Sequence[str], clips: Sequence[Clip], classes: Mapping[str, SoundClass]
) -> float:
    """Micro-averaged F1 of the classes that each caption names against its clip's events."""
    return event_tally(captions, clips, classes).corpus()


def event_tally(
    captions: Sequence[str], clips: Sequence[Clip], classes: Mapping[str, SoundClass]
) -> Tally:
    check_candidates(captions, len(clips))
    named = [named_classes(caption, classes) for caption in captions]
    present = [{event.kind for event in clip.events} for clip in clips]
    if not any(present):
        raise AacError("Event F1 needs clips whose events are known, such as scenes.")
    pairs = list(zip(named, present, strict=True))
    return Tally.of_ratios([2 * len(a & b) for a, b in pairs], [len(a) + len(b) for a, b in pairs])

"""Generated captions: five different true sentences about a scene's events."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from random import Random

from aac_helpers.corpora.corpus import Event
from aac_helpers.corpora.sound_classes import SoundClass

CAPTIONS_PER_SCENE = 5

# In a pattern, {0} is the first event as a clause ("a dog barks") and {0.ing} as a noun phrase
# ("a dog barking"). The key says which events start a new moment: (1, 2) is one event followed by
# two together. Earlier patterns are chosen more often, as some wordings are commoner in speech.
_PATTERNS = {
    (1,): ("{0}", "the sound of {0.ing}", "{0.ing} can be heard", "{0} for a moment"),
    (2,): (
        "{0} while {1}",
        "{0} as {1}",
        "{0} and {1} at the same time",
        "the sound of {0.ing} while {1}",
    ),
    (1, 1): (
        "{0} and then {1}",
        "{0}, followed by {1.ing}",
        "{0} before {1}",
        "first {0}, then {1}",
        "after {0}, {1}",
    ),
    (1, 1, 1): (
        "{0}, then {1}, and then {2}",
        "{0}, then {1}, and finally {2}",
        "{0}, followed by {1.ing} and then {2.ing}",
        "first {0}, then {1} before {2}",
    ),
    (2, 1): (
        "{0} while {1}, and then {2}",
        "{0} as {1}, followed by {2.ing}",
        "{0} and {1} at the same time, then {2}",
    ),
    (1, 2): (
        "{0}, and then {1} while {2}",
        "{0}, then {1} as {2}",
        "{0}, followed by {1.ing} while {2}",
    ),
}


class _Phrase:
    def __init__(self, phrasing: str) -> None:
        subject, verb, participle = phrasing.split("|")
        self.clause = f"{subject} {verb}"
        self.ing = f"{subject} {participle}"

    def __str__(self) -> str:
        return self.clause


def scene_captions(
    events: Sequence[Event], classes: Mapping[str, SoundClass], random: Random
) -> tuple[str, ...]:
    """Write five captions for one to three events, given in order of their start."""
    moments = [1]
    for earlier, event in pairwise(events):
        if event.start < earlier.end:
            moments[-1] += 1
        else:
            moments.append(1)

    def favouring_the_first(options: Sequence[str]) -> str:
        return random.choices(options, [1 / rank for rank in range(1, len(options) + 1)])[0]

    captions: dict[str, None] = {}
    while len(captions) < CAPTIONS_PER_SCENE:
        phrases = [_Phrase(favouring_the_first(classes[event.kind].phrasings)) for event in events]
        sentence = favouring_the_first(_PATTERNS[tuple(moments)]).format(*phrases)
        captions[f"{sentence.capitalize()}."] = None
    return tuple(captions)

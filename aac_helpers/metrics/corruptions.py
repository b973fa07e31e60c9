"""Generated captions with the faults of real captioners, for a detector to learn from."""

from collections import Counter
from collections.abc import Iterable
from itertools import pairwise
from random import Random

from aac_helpers.errors import AacError, check_choice, check_texts
from aac_helpers.text.vocabulary import CONJUNCTIONS, DANGLING_WORDS, FUNCTION_WORDS, words
from aac_helpers.text.word_forms import stem

FAULTS = (
    "repeated_word",
    "repeated_phrase",
    "repeated_event",
    "repeated_adverbial",
    "broken_ending",
    "missing_verb",
    "missing_conjunction",
    "dangling_adverbial",
)

_JOINERS = ("and", "and", "and", "and", "and then", "while", "as", "with")
_PREPOSITIONS = {"in", "on", "at", "into", "with", "through", "from", "of", "down", "over"}
_ARTICLES = {"a", "an", "the"}


class Corrupter:
    """Breaks captions, with the verbs and phrases that it finds in `captions`.

    >>> Corrupter(["rain is falling"]).corrupt("A dog barks and rain falls.", "missing_conjunction")
    'a dog barks rain falls'
    """

    def __init__(self, captions: Iterable[str], seed: int = 0) -> None:
        self._random = Random(seed)
        sentences = [words(caption) for caption in check_texts(captions)]
        pairs = {pair for one in sentences for pair in pairwise(one)}
        # Without a parser: whatever can follow "is" and ends in -ing is a verb, in any form.
        self._verbs = {stem(b) for a, b in pairs if a in ("is", "are") and b.endswith("ing")}
        self._adverbials = [
            one[-3:] for one in sentences if one[-3:-1] in (["in", "the"], ["on", "a"], ["at", "a"])
        ] or [["in", "the", "background"]]
        self._wordings: dict[tuple[str, ...], list[list[str]]] = {}
        for event in (one[start:end] for one in sentences for start, end in clauses(one)):
            self._wordings.setdefault(_gist(event), []).append(event)
        # Common words that people all but never end on, such as "wooden".
        counts = Counter(word for one in sentences for word in one)
        last = Counter(one[-1] for one in sentences if one)
        self._unfinished = DANGLING_WORDS | {
            w for w, n in counts.items() if n > 100 * (last[w] + 0.5)
        }

    def corrupt(self, caption: str, fault: str | None = None) -> str:
        """The caption with one of `FAULTS`, or unchanged if that fault does not fit it.

        Without `fault`, one that fits is drawn.
        """
        if not (clean := words(caption)):
            raise AacError("A caption needs a word before it can be corrupted.")
        if fault is not None:
            check_choice("fault", fault, FAULTS)
        for name in [fault] if fault else self._random.sample(FAULTS, len(FAULTS)):
            if broken := getattr(self, f"_{name}")(clean):
                return " ".join(broken)
        return " ".join(clean)

    def _repeated_word(self, said: list[str]) -> list[str]:
        """A person is a a a; birds chirp and chirp."""
        at = self._random.randrange(len(said))
        joined = said[at] not in FUNCTION_WORDS and self._random.random() < 0.6
        again = ["and", said[at]] if joined else [said[at]]
        return said[: at + 1] + again * self._random.choice([1, 1, 1, 2, 3]) + said[at + 1 :]

    def _repeated_phrase(self, said: list[str]) -> list[str]:
        """A piece of a piece of wood."""
        end = self._random.randint(1, len(said))
        phrase = said[max(0, end - self._random.randint(2, 4)) : end]
        return said[:end] + phrase * self._random.choice([1, 1, 1, 2]) + said[end:]

    def _repeated_event(self, said: list[str]) -> list[str]:
        """A dog barks and rain falls and a dog is barking."""
        start, end = self._random.choice(clauses(said))
        event = said[start:end]
        # Captioners seldom repeat themselves to the letter.
        if (verbs := self._verb_places(event)) and self._random.random() < 0.7:
            core = event[: verbs[0] + 1]
            reworded = self._random.choice(self._wordings.get(_gist(core), [core]))
            event = self._random.choice([core, reworded, reworded, event[verbs[0] :]])
        at = self._random.choice([end, len(said)])
        return said[:at] + self._joiner() + event + said[at:] * self._random.randint(0, 1)

    def _repeated_adverbial(self, said: list[str]) -> list[str]:
        """Birds chirp in the background and people talk in the background."""
        adverbial = self._random.choice(self._adverbials)
        _, end = self._random.choice(clauses(said))
        return said[:end] + adverbial + said[end:] + adverbial

    def _broken_ending(self, said: list[str]) -> list[str]:
        """A dog barks and a."""
        ends = [at + 1 for at, word in enumerate(said[:-1]) if at and word in self._unfinished]
        if ends and self._random.random() < 0.8:
            return said[: self._random.choice(ends)]
        return said + self._joiner() + self._random.choice([[], ["a"], ["the"]])

    def _missing_verb(self, said: list[str]) -> list[str]:
        """A man speaks and a dog; a door is and closed."""
        if not (verbs := self._verb_places(said)):
            return []
        at = self._random.choice(verbs)
        subject = said[: at - 1] if said[at - 1] in ("is", "are") else said[:at]
        if len(clauses(subject)) > 1 and at != verbs[0] and self._random.random() < 0.7:
            return subject
        return said[:at] + said[at + 1 :]

    def _missing_conjunction(self, said: list[str]) -> list[str]:
        """A dog barks rain falls."""
        if not (gaps := list(pairwise(clauses(said)))):
            return []
        (_, end), (start, _) = self._random.choice(gaps)
        return said[:end] + said[start:]

    def _dangling_adverbial(self, said: list[str]) -> list[str]:
        """A dog barks and in the background."""
        _, end = self._random.choice(clauses(said))
        return said[:end] + self._joiner() + self._random.choice(self._adverbials)

    def _joiner(self) -> list[str]:
        return self._random.choice(_JOINERS).split()

    def _verb_places(self, said: list[str]) -> list[int]:
        return [
            at
            for at in range(1, len(said))
            if stem(said[at]) in self._verbs
            and said[at] not in FUNCTION_WORDS
            and said[at - 1] not in _ARTICLES | _PREPOSITIONS | CONJUNCTIONS
        ]


def _gist(said: list[str]) -> tuple[str, ...]:
    """The same for "a dog barks" and "dogs are barking"."""
    return tuple(stem(word) for word in said if word not in FUNCTION_WORDS)


def clauses(said: list[str]) -> list[tuple[int, int]]:
    """Where each stretch between conjunctions starts and ends."""
    cuts = [
        at
        for at, word in enumerate(said)
        if word in CONJUNCTIONS or said[at - 1 : at + 1] == ["followed", "by"]
    ]
    spans = [(a + 1, b) for a, b in pairwise([-1, *cuts, len(said)]) if b > a + 1]
    return spans or [(0, len(said))]

"""From a caption to words, from words to numbers, and back."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import takewhile

import numpy as np
import regex

from aac_helpers.arrays import Ints
from aac_helpers.errors import AacError, check_texts
from aac_helpers.text.scripts import MARKS, joined, prepared

SPECIAL_TOKENS = ("<pad>", "<sos>", "<eos>", "<unk>")
PAD, SOS, EOS, UNK = range(4)

# Words that join one sound's clause to the next. With "followed", "by" comes too.
CONJUNCTIONS = frozenset({"and", "as", "before", "but", "followed", "then", "while"})
# Words that leave a sentence hanging if it ends on them.
DANGLING_WORDS = CONJUNCTIONS.union(
    """a an the or when with of to from into onto at for is are was were being be been has have
    that which its his her their very""".split()  # noqa: SIM905
)
# Words that carry grammar rather than content, so that a good caption may repeat them.
FUNCTION_WORDS = DANGLING_WORDS | {"by", "in", "on", "it", "up", "off", "out", "some", "another"}

_WORD = re.compile(r"[^\W_]+")
_WORD_IN_ANY_SCRIPT = regex.compile(rf"[\p{{L}}\p{{N}}][\p{{L}}\p{{N}}{MARKS}]*")


def words(caption: str) -> list[str]:
    """Lower-case a caption, strip its punctuation, and split it.

    In scripts without spaces, such as Chinese and Thai, each character counts as a word.

    >>> words("A man's high-pitched whistle.")
    ['a', 'mans', 'high', 'pitched', 'whistle']
    """
    text = prepared(caption).replace("'", "").replace("\u2019", "")
    return _WORD.findall(text) if text.isascii() else _WORD_IN_ANY_SCRIPT.findall(text)


def has_words(caption: str) -> bool:
    """Whether `words` would find any."""
    return _WORD.search(caption) is not None


def plain(caption: str) -> str:
    """The caption as a model would write it: its `words`, and no punctuation."""
    return joined(words(caption))


class Vocabulary:
    """The numbered list of the tokens that a captioner can read and write.

    >>> vocabulary = Vocabulary.from_captions(["A dog barks.", "A bell rings."])
    >>> vocabulary.encode("a cat barks")
    [1, 4, 3, 5, 2]
    >>> vocabulary.decode([1, 4, 3, 5, 2])
    'a <unk> barks'
    """

    def __init__(self, tokens: Sequence[str]) -> None:
        if tuple(tokens[: len(SPECIAL_TOKENS)]) != SPECIAL_TOKENS:
            raise AacError(f"A vocabulary starts with {', '.join(SPECIAL_TOKENS)}.")
        self.tokens = tuple(tokens)
        self.ids = {token: number for number, token in enumerate(tokens)}

    @classmethod
    def from_captions(cls, captions: Iterable[str], *, min_count: int = 1) -> "Vocabulary":
        """Number the words of the training captions, commonest first."""
        counts = Counter(word for caption in check_texts(captions) for word in words(caption))
        kept = [word for word, count in counts.items() if count >= min_count]
        return cls([*SPECIAL_TOKENS, *sorted(kept, key=lambda word: (-counts[word], word))])

    def __len__(self) -> int:
        return len(self.tokens)

    def encode(self, caption: str) -> list[int]:
        """The caption's word numbers, between `<sos>` and `<eos>`."""
        return [SOS, *(self.ids.get(word, UNK) for word in words(caption)), EOS]

    def encode_all(self, captions: Iterable[str]) -> Ints:
        """Encode captions into one array (captions, longest), padded on the right."""
        rows = [self.encode(caption) for caption in check_texts(captions)]
        padded = np.full((len(rows), max(map(len, rows), default=0)), PAD, np.int32)
        for target, row in zip(padded, rows, strict=True):
            target[: len(row)] = row
        return padded

    def decode(self, ids: Iterable[int]) -> str:
        """The words up to the first `<eos>`, without `<sos>` and padding."""
        spoken = takewhile(lambda number: number != EOS, ids)
        return joined(self.tokens[number] for number in spoken if number not in (PAD, SOS))

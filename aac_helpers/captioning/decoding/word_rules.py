"""Which words may not come next: the rules that stop stutters and broken endings."""

import re
from functools import lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from aac_helpers.arrays import Floats, Ints
from aac_helpers.captioning.decoding.settings import Decoding
from aac_helpers.text.scripts import is_unspaced
from aac_helpers.text.vocabulary import (
    DANGLING_WORDS,
    EOS,
    FUNCTION_WORDS,
    PAD,
    SOS,
    UNK,
    Vocabulary,
)

# Spelling does not settle "h", "u", "one" or "eu", so those are left to the model.
_NOT_AFTER = {"a": re.compile("[ai]|e(?!u)|o(?!n[ec])"), "an": re.compile("[b-df-gj-np-tv-z]..")}
# One syllable that ends in a vowel and a consonant. Here a silent "e" makes another word.
_SHORT = r"^((?:qu|[^aeiou])*[aeiouy][^aeiouwxy])"
# From a word's regular forms to one spelling, in this order.
_TO_ROOT = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"(..[^su])s$", r"\1"),  # taps, but not hiss
        (rf"{_SHORT}(?:ing|ed|e)$", r"\1E"),  # tape, taped and taping keep theirs
        (r"([aeiouy].*)(?:ing|(?<!e)ed)$|(?<=..[^e])e$", r"\1"),  # tapping, rustle
        (r"([^aeiou])\1$", r"\1"),  # tapp
        (r"(?<=.[^aeiou])i$", "y"),  # cries, cried
    ]
]


class WordRules:
    def __init__(
        self, vocabulary: Vocabulary, decoding: Decoding, *, pads_on_the_left: bool = False
    ) -> None:
        self.decoding, self.pads_on_the_left = decoding, pads_on_the_left
        self.dangling = np.array([token in DANGLING_WORDS for token in vocabulary.tokens])
        # What may not follow each word: itself, unless it is a character, which words do double.
        self.echo = np.array(
            [PAD if is_unspaced(one) else n for n, one in enumerate(vocabulary.tokens)]
        )
        self.misfits = {
            vocabulary.ids[article]: [
                n for n, one in enumerate(vocabulary.tokens) if start.match(one)
            ]
            for article, start in _NOT_AFTER.items()
            if article in vocabulary.ids
        }
        self.forms = None if decoding.repeat_content else _content_word_forms(vocabulary.tokens)

    def forbid(self, next_word: Floats, tokens: Ints) -> None:
        """Set those words to minus infinity in (captions, words), given the tokens so far."""
        decoding, written = self.decoding, tokens.shape[-1] - 1
        padding = next_word[:, SOS].copy()
        next_word[..., [PAD, SOS, UNK]] = -np.inf
        if written < decoding.min_words:
            next_word[..., EOS] = -np.inf
        if decoding.grammar:
            next_word[self.dangling[tokens[:, -1]], EOS] = -np.inf
            for article, misfits in self.misfits.items():
                next_word[np.ix_(tokens[:, -1] == article, misfits)] = -np.inf
        if self.forms is not None:
            used = self.forms[tokens].reshape(len(tokens), -1)
            np.put_along_axis(next_word, used, -np.inf, axis=-1)
        if decoding.no_repeat:
            np.put_along_axis(next_word, self.echo[tokens[..., -1:]], -np.inf, axis=-1)
        if 0 < decoding.no_repeat <= written:
            runs = sliding_window_view(tokens, decoding.no_repeat, axis=-1)
            same_start = (runs[..., :-1] == runs[..., -1:, 1:]).all(axis=-1)
            caption, place = np.nonzero(same_start)
            next_word[caption, runs[caption, place, -1]] = -np.inf
        if self.pads_on_the_left:
            not_begun = tokens[:, -1] == SOS
            next_word[not_begun, EOS] = -np.inf
            if written + 1 < decoding.max_words:
                next_word[not_begun, SOS] = padding[not_begun]


@lru_cache(maxsize=4)
def _content_word_forms(tokens: tuple[str, ...]) -> Ints:
    """Each word's forms ("revs", "revving"), padded. Function words and characters have none."""
    families: dict[str, list[int]] = {}
    for number, token in enumerate(tokens):
        if token not in FUNCTION_WORDS and not is_unspaced(token):
            families.setdefault(_root(token), []).append(number)
    forms = np.full((len(tokens), max(map(len, families.values()))), PAD)
    for family in families.values():
        forms[family, : len(family)] = family
    return forms


def _root(word: str) -> str:
    """Porter's rules for inflections alone. `stem` also merges "animal" with "animated"."""
    for pattern, replacement in _TO_ROOT:
        word = pattern.sub(replacement, word)
    return word

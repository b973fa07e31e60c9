"""What splitting text needs to know of scripts other than English's."""

import unicodedata
from collections.abc import Iterable
from itertools import groupby

import regex

# `re` takes vowel signs, other marks and the joiners inside words for punctuation.
MARKS = r"\p{M}\u200c\u200d"

# Chinese, Japanese, Thai, Lao, Khmer and Burmese put no spaces between words, and finding the words
# takes a dictionary. So a "word" is one letter, with the vowels and marks written around it.
_UNSPACED = regex.compile(
    r"\p{Logical_Order_Exception}?"  # Thai and Lao vowels that come before their consonant
    r"(?=\p{L})[\p{Han}\p{scx=Hiragana}\p{scx=Katakana}\p{Line_Break=Complex_Context}]"
    r"(?:[\u17d2\u1039]\p{L}|[\p{M}ะาำະາຳ])*"  # stacked consonants, marks, vowels that follow
)
_STRAY_JOINERS = regex.compile(rf"(?<![{MARKS}\p{{Arabic}}])[\u200c\u200d]+|\ufe0f")  # as in emoji
_TURKISH = regex.compile(r"[\u0131ğĞ]|\wİ")


def prepared(text: str) -> str:
    """Lower-case text, compose its accents, and put spaces between words that have none.

    >>> prepared("İki 犬が").split()
    ['iki', '犬', 'が']
    """
    if text.isascii():
        return text.lower()
    text = unicodedata.normalize("NFC", text.replace("\xad", ""))  # a soft hyphen
    if _TURKISH.search(text):
        text = text.replace("I", "\u0131")  # Turkish has an i without a dot, whose capital is I
    text = _STRAY_JOINERS.sub(" ", text.replace("İ", "i").lower())
    return _UNSPACED.sub(r" \g<0> ", text)


def is_unspaced(word: str) -> bool:
    """Whether a word is one character of a script that has no spaces."""
    return not word.isascii() and bool(_UNSPACED.fullmatch(word))


def joined(words: Iterable[str]) -> str:
    """Write words with spaces between them, unless their script has none.

    >>> joined(["犬", "が", "tv", "を", "見", "る"])
    '犬が tv を見る'
    """
    listed = list(words)
    if (text := " ".join(listed)).isascii():
        return text
    runs = groupby(listed, key=is_unspaced)
    return " ".join(("" if unspaced else " ").join(run) for unspaced, run in runs)

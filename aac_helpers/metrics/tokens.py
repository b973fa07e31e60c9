"""The tokens that published scores are computed on, without the Java tokenizer."""

import re
from collections.abc import Sequence

import regex

from aac_helpers.metrics.checking import check_candidates, check_references
from aac_helpers.text.scripts import MARKS, prepared

_QUOTES = str.maketrans({"\u2018": "'", "\u2019": "'"})
# The COCO scorers mean to drop brackets, but miss them once lower-cased. Scores include them.
_BRACKETS = {"(": "-lrb-", ")": "-rrb-", "[": "-lsb-", "]": "-rsb-", "{": "-lcb-", "}": "-rcb-"}
_TWO_WORDS = re.compile(r"\b(can(?=not\b)|(?:gon|wan)(?=na\b)|got(?=ta\b)|(?:lem|gim)(?=me\b))")
_CLITIC = re.compile(r"(?<=\w)(n't|'(?:s|m|d|re|ve|ll))\b")
_TOKEN = re.compile(
    r"""
      (?:[a-z]\.){2,}(?!\w) | (?:mrs?|ms|dr|st|etc|vs)\.(?!\w)    # abbreviations keep their dots
    | n't\b | '(?:s|m|d|re|ve|ll)\b | o'clock\b
    | \d+(?:[.,:]\d+)+                                           # 3.5, 1,000, 10:30
    | \w+(?:[-/.]\w+)*                                           # high-pitched, and/or
    | [!?]{2,}
    | [^\s\w.,;:!?'"`\u201c\u201d\u2013\u2014\u2026-]            # any symbol but punctuation
    """,
    re.VERBOSE,
)
_TOKEN_IN_ANY_SCRIPT = regex.compile(
    _TOKEN.pattern.replace(r"\w", rf"[\p{{L}}\p{{N}}_{MARKS}]"), regex.VERBOSE | regex.VERSION1
)
# Other languages' stops, commas, quotes and brackets.
_PUNCTUATION = regex.compile(
    r"[[\p{Terminal_Punctuation}\p{Quotation_Mark}\p{Ps}\p{Pe}¿¡・\u0f0b]--\p{ASCII}]", regex.V1
)
_JOINERS = "\u200c\u200d"


def scoring_tokens(caption: str) -> list[str]:
    """Split a caption by the Penn Treebank rules of the COCO scorers.

    >>> scoring_tokens("A man's high-pitched whistle.")
    ['a', 'man', "'s", 'high-pitched', 'whistle']
    """
    text = prepared(caption)
    if not text.isprintable():  # newlines, control codes, zero-width spaces
        text = "".join(one if one.isprintable() or one in _JOINERS else " " for one in text)
    text = _TWO_WORDS.sub(r"\1 ", text)
    if text.replace(" ", "").isalpha():  # most of what models write, and thrice as fast
        return text.split()
    text = _CLITIC.sub(r" \1", text.translate(_QUOTES))
    if text.isascii():
        tokens = _TOKEN.findall(text)
    else:
        tokens = _TOKEN_IN_ANY_SCRIPT.findall(_PUNCTUATION.sub(" ", text))
    return [_BRACKETS.get(token, token) for token in tokens]


def tokenised(
    candidates: Sequence[str], references: Sequence[Sequence[str]]
) -> tuple[list[str], list[list[str]]]:
    """Check that each clip has a candidate and references, and join their tokens with spaces."""
    check_references(references)
    check_candidates(candidates, len(references))
    written = [" ".join(scoring_tokens(one)) for one in candidates]
    return written, [[" ".join(scoring_tokens(one)) for one in some] for some in references]

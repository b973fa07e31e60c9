"""Whether captions are in English, the only language that some metrics know."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain, islice

from aac_helpers.errors import AacError
from aac_helpers.text.vocabulary import words

_CLIPS_READ = 200
_ONLY_ENGLISH = ("the", "and", "while", "with", "are", "then")


def check_english(references: Sequence[Sequence[str]]) -> None:
    """Raise `AacError` if many of the references' words are not English."""
    spread = islice(references, 0, None, len(references) // _CLIPS_READ + 1)
    counts = Counter(chain.from_iterable(map(words, chain.from_iterable(spread))))
    # These words settle most cases without the dictionary, which is slow to load.
    if sum(counts[word] for word in _ONLY_ENGLISH) >= 0.04 * counts.total():
        return
    import simplemma

    unknown = [word for word in counts if not (word.isdigit() or simplemma.is_known(word, "en"))]
    if sum(counts[word] for word in unknown) > max(0.4 * counts.total(), 1):  # 1 may be a slip
        raise AacError(
            "It knows only English, and the references seem to be in another language. "
            "BLEU, ROUGE-L and CIDEr-D work in any."
        )

"""What every metric asks of the captions that it is given."""

from collections.abc import Mapping, Sequence

from aac_helpers.errors import AacError, check_texts
from aac_helpers.text.vocabulary import has_words


def check_references(references: Sequence[Sequence[str]]) -> None:
    """Raise `AacError` unless there are clips, each with a list of captions that all have words."""
    if isinstance(references, Mapping):
        raise AacError("Expected lists in the same order of clips, not dictionaries.")
    if len(references) == 0:
        raise AacError("There are no clips to score.")
    for number, some in enumerate(references):
        if not (listed := check_texts(some)) or not all(map(has_words, listed)):
            raise AacError(f"Clip {number} has an empty reference, or none. Each needs words.")


def check_candidates(candidates: Sequence[str], clips: int) -> None:
    """Raise `AacError` unless there is one caption for each clip. It may be empty."""
    if isinstance(candidates, Mapping):
        raise AacError("Expected lists in the same order of clips, not dictionaries.")
    if len(check_texts(candidates)) != clips:
        raise AacError(f"Got {len(candidates)} captions for {clips} clips.")

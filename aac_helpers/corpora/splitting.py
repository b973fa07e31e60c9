"""Sharing a folder's clips among the splits, so that they stay there and nothing leaks."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
import xxhash
from scipy.cluster.hierarchy import DisjointSet

from aac_helpers.audio.signature import lot, matches, signature
from aac_helpers.corpora.corpus import SPLITS, Clip
from aac_helpers.corpora.identity import measure_clips
from aac_helpers.corpora.tables import ClipRow
from aac_helpers.errors import AacError

HELD_OUT_SHARE = 0.1
FEWEST_HELD_OUT = 2

# Clotho trains on "development" and tests on "evaluation". Elsewhere, both words mean validation.
_MEANINGS = {
    **dict.fromkeys(("train", "training"), ("train",)),
    **dict.fromkeys(("validation", "val", "valid", "validate"), ("validation",)),
    **dict.fromkeys(("test", "testing"), ("test",)),
    **dict.fromkeys(("development", "dev"), ("train", "validation")),
    **dict.fromkeys(("evaluation", "eval"), ("test", "validation")),
}


def split_clips(
    clips: Sequence[Clip], rows: Sequence[ClipRow], table: str
) -> dict[str, list[Clip]]:
    """Each split's clips, in an order that their names and the rows' order do not affect."""
    chosen = _chosen_splits(rows, table)
    measured = [one for _, one in measure_clips(clips)]
    groups = [row.group.casefold() for row in rows]
    lots = [lot(one) for one in measured]
    order = sorted(range(len(clips)), key=lambda n: (lots[n], clips[n].name))
    for n, group in enumerate(groups):
        if group:
            lots[n] = xxhash.xxh3_64_intdigest(group.encode()) / 2**64

    # A family is the clips that must share a split: copies of one sound, and members of one group.
    families, signatures = DisjointSet(order), [signature(one) for one in measured]
    for n, copies in enumerate(matches(signatures, signatures)):
        for copy in copies[copies < n]:
            families.merge(n, copy)
    sounds = [families[n] for n in range(len(clips))]
    first_of: dict[str, int] = {}
    for n, group in enumerate(groups):
        if group:
            families.merge(n, first_of.setdefault(group, n))

    split_of: dict[int, str] = {}
    free = []
    for family in map(sorted, families.subsets()):
        lines = {chosen[n]: rows[n].line for n in reversed(family) if chosen[n]}
        if len(lines) > 1:
            where = " and ".join(f"line {lines[one]} in {one}" for one in SPLITS if one in lines)
            raise AacError(
                f"{table}: one sound or group is in several splits: {where}. Choose one."
            )
        split_of |= dict.fromkeys(family, next(iter(lines), "train"))
        if not lines:
            free.append(family)

    sizes = [len({sounds[n] for n in family}) for family in free]
    # Test takes the lowest lots and validation the highest, unless the table fills that split.
    for split, places in (("validation", 1 - np.array(lots)), ("test", np.array(lots))):
        if split not in chosen:
            for family, held in zip(free, _held_out([places[f] for f in free], sizes), strict=True):
                split_of |= dict.fromkeys(family if held else (), split)
    splits = {split: [clips[n] for n in order if split_of[n] == split] for split in SPLITS}
    if not any(chosen) and not all(splits.values()):
        raise AacError(
            f"{table}: too few to split, with {len(set(sounds))} different sounds in "
            f"{len(free)} groups. Add more, or choose the splits in a column named split."
        )
    return splits


def _held_out(lots: Sequence[np.ndarray], sizes: Sequence[int]) -> Iterable[bool]:
    """Whether each family's lots are all in the lowest tenth, or have hardly any sounds below.

    More clips can only make either test harder to pass, so they never take a clip out of training.
    """
    lowest = np.sort(np.repeat([one.min() for one in lots], sizes))
    for own, size in zip(lots, sizes, strict=True):
        others_below = np.searchsorted(lowest, own.max(), side="right") - size
        yield bool(own.max() < HELD_OUT_SHARE or others_below < FEWEST_HELD_OUT)


def _chosen_splits(rows: Sequence[ClipRow], table: str) -> list[str]:
    """The split that each row names, or "". A word of two meanings takes the first that is free."""
    lines: dict[tuple[str, ...], list[int]] = defaultdict(list)
    for row in rows:
        if row.split and row.split.lower() not in _MEANINGS:
            raise AacError(
                f"{table}, line {row.line}: {row.split!r} is not a split. "
                "Write train, validation or test."
            )
        if row.split:
            lines[_MEANINGS[row.split.lower()]].append(row.line)
    meant: dict[tuple[str, ...], str] = {}
    for meanings in sorted(lines, key=len):
        if not (free := [one for one in meanings if one not in meant.values()]):
            raise AacError(
                f"{table}, line {lines[meanings][0]}: a fourth split. "
                "Write train, validation or test."
            )
        meant[meanings] = free[0]
    return [meant[_MEANINGS[row.split.lower()]] if row.split else "" for row in rows]

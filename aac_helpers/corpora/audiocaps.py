"""AudioCaps: people's captions of 10 s AudioSet clips, with people's labels. It has no audio."""

import json
from dataclasses import dataclass
from pathlib import PurePosixPath

from aac_helpers.corpora.audioset import audioset_classes
from aac_helpers.corpora.corpus import SPLITS
from aac_helpers.corpora.tables import read_table
from aac_helpers.errors import check_choice
from aac_helpers.store.downloads import fetch


@dataclass(frozen=True)
class LabelledCaptions:
    """A clip's captions, and its AudioSet labels by name. Most training clips have no labels."""

    captions: tuple[str, ...]
    labels: tuple[str, ...]


def audiocaps(split: str) -> list[LabelledCaptions]:
    """A split's clips: one caption each in `train`, five in `validation` and `test`."""
    check_choice("split", split, SPLITS)
    if split == "train":
        entries = json.loads(fetch("audiocaps/train_audiocaps.json").read_text("utf-8"))["data"]
        labels = {PurePosixPath(one["wav"]).stem: one["caption"].split("| ") for one in entries}
        return [
            LabelledCaptions((row["caption"],), tuple(labels.get(row["audiocap_id"], ())))
            for _, row in read_table(fetch("audiocaps/train.csv"), ["audiocap_id", "caption"])
        ]

    path = fetch(f"audiocaps/{'val' if split == 'validation' else split}_merged.csv")
    by_clip: dict[str, list[dict[str, str]]] = {}
    for _, row in read_table(path, ["youtube_id", "caption", "positive_labels"]):
        by_clip.setdefault(row["youtube_id"], []).append(row)
    return [
        LabelledCaptions(
            tuple(row["caption"] for row in rows),
            tuple(audioset_classes()[mid] for mid in rows[0]["positive_labels"].split(",")),
        )
        for rows in by_clip.values()
    ]

"""Results that take too long to measure in a lesson, from the two CSV files beside this one."""

import csv
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from aac_helpers.arrays import Floats

Runs = Mapping[str, Mapping[str, Floats]]


def saved_runs() -> Runs:
    """What `benchmarks/presets.py` measured, as runs[model][column], with one value per seed."""
    by_model: dict[str, list[dict[str, str]]] = {}
    for row in _rows("preset_comparison.csv"):
        by_model.setdefault(row.pop("model"), []).append(row)
    return {
        model: {column: np.array([float(row[column]) for row in rows]) for column in rows[0]}
        for model, rows in by_model.items()
    }


def published_scores() -> dict[str, tuple[float, float | str, float | str, str]]:
    """Each system's CIDEr-D, SPICE and SPIDEr on Clotho's evaluation split, and their source."""
    rows = map(dict.values, _rows("published_scores.csv"))
    return {
        system: (float(cider), spice and float(spice), spider and float(spider), source)
        for system, cider, spice, spider, source in rows
    }


def _rows(name: str) -> list[dict[str, str]]:
    return list(csv.DictReader(Path(__file__).with_name(name).read_text("utf-8").splitlines()))

"""A training run's folder: its settings, its checkpoint, and in the end its model."""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
from filelock import FileLock, Timeout

from aac_helpers.arrays import Floats
from aac_helpers.captioning.saving import DESCRIPTION, RUN, SEED_FOLDERS, model_folder
from aac_helpers.errors import AacError
from aac_helpers.events.loading import likely_taggers
from aac_helpers.events.tagger import Tagger
from aac_helpers.inputs.base import Input
from aac_helpers.store.paths import check_unused
from aac_helpers.store.writing import atomic, remove_drafts

CHECKPOINT_VERSION = 2  # adds `tagger` and the setting `recordings` to version 1

_LOCK = ".lock"


@dataclass(frozen=True)
class Checkpoint:
    """All that training needs to go on. The schedule and early stopping follow from it."""

    history: dict[str, list[float]]
    weights: list[Floats]
    optimiser: list[Floats]
    best_weights: list[Floats]


class Run:
    """Takes a new or empty folder, or one that a run with the same settings has begun."""

    def __init__(
        self, folder: Path, settings: Mapping[str, Any], corpus: str, model_input: Input
    ) -> None:
        self.folder, self.checkpoint = folder, folder / "checkpoint.npz"
        self._input, self._pretrained = model_input, model_input.takes or "tagger"
        settings = {**settings, self._pretrained: model_input.fingerprint}
        self._record: dict[str, Any] = {
            "format_version": CHECKPOINT_VERSION,
            "corpus": corpus,
            "tagger": model_input.tagger.source if model_input.tagger else "",
            "settings": json.loads(json.dumps(settings)),
        }
        self._check_folder()

    def _check_folder(self) -> None:
        if (self.folder / RUN).exists():
            earlier, settings = read_run(self.folder)["settings"], self._record["settings"]
            if self._input.has_fingerprint(earlier.get(self._pretrained, "")):
                earlier.pop(self._pretrained, None)
            if changed := [name for name in earlier if earlier[name] != settings.get(name)]:
                raise AacError(
                    f"{self.folder}: holds a run with other settings ({', '.join(changed)}). "
                    "Repeat its settings to resume it, or choose another folder."
                )
        elif self.folder.is_file() or any(self.folder.glob("[!.]*")):
            check_unused(self.folder)

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Keep other processes out of the folder, and write the settings.

        Until now, a bad clip could be taken out and the run tried again.
        """
        with sole_trainer(self.folder):
            self._check_folder()  # again, as another run may have come and gone meanwhile
            if self.finished:
                raise AacError(f"{self.folder}: another process has just finished this run.")
            remove_drafts(self.folder)
            with atomic(self.folder / RUN) as draft:
                draft.write_text(json.dumps(self._record, indent=1) + "\n", "utf-8")
            yield
        with suppress(OSError):  # a finished run turns everyone away, so it needs no lock
            (self.folder / _LOCK).unlink()

    @property
    def finished(self) -> bool:
        return (self.folder / DESCRIPTION).exists()

    def save(self, checkpoint: Checkpoint) -> None:
        """Replace the checkpoint in one step, so that a kill leaves the old one or the new."""
        parts = {name: arrays for name, arrays in vars(checkpoint).items() if name != "history"}
        arrays = {f"{name}/{n}": one for name in parts for n, one in enumerate(parts[name])}
        with atomic(self.checkpoint) as draft, draft.open("wb") as file:
            np.savez(file, history=json.dumps(checkpoint.history), **arrays)
            file.flush()
            os.fsync(file.fileno())

    def load(self) -> Checkpoint | None:
        if not self.checkpoint.exists():
            return None
        try:
            with np.load(self.checkpoint, allow_pickle=False) as saved:
                parts = [
                    [saved[key] for key in saved if key.startswith(f"{name}/")]
                    for name in ("weights", "optimiser", "best_weights")
                ]
                return Checkpoint(json.loads(str(saved["history"])), *parts)
        except (BadZipFile, EOFError, KeyError, OSError, ValueError):
            raise AacError(f"{self.checkpoint}: damaged. Delete it to start again.") from None


@contextmanager
def sole_trainer(folder: Path) -> Iterator[None]:
    """Lock a folder, or raise `AacError`. The system frees the lock if its holder is killed."""
    try:
        # It is in the folder and not the cache, since two users of one folder have two caches.
        lock = FileLock(folder / _LOCK).acquire(timeout=0)
    except Timeout:
        raise AacError(
            f"{folder}: another process is training there. Choose another folder."
        ) from None
    except OSError as error:
        raise AacError(f"{folder}: cannot be written ({error.strerror}).") from error
    with lock:
        yield


def read_run(folder: Path) -> dict[str, Any]:
    """The record of how the run in `folder` was started."""
    try:
        record = json.loads((folder / RUN).read_text("utf-8"))
        version, _ = record["format_version"], record["settings"]
    except (KeyError, OSError, TypeError, ValueError):
        raise AacError(f"{folder / RUN}: not the record of a training run.") from None
    if version not in range(1, CHECKPOINT_VERSION + 1):
        raise AacError(f"{folder}: was begun by a newer release. Upgrade aac-helpers.")
    return record


def tagger_of_run(folder: Path | None) -> Tagger | None:
    """The tagger that a run in `folder` began with, if there is one and it can be found."""
    record = read_run(folder) if folder and (folder / RUN).exists() else {"settings": {}}
    if not (fingerprint := record["settings"].get("tagger")):
        return None
    # Format 1 does not name it, and was written when PANNs was the default.
    taggers = likely_taggers(last_resort=record.get("tagger", "panns"))
    return next((one for one in taggers if one.has_fingerprint(fingerprint)), None)


def seed_folder(parent: Path, seed: int) -> Path:
    return parent / f"seed-{seed}"


@contextmanager
def room_for_seeds(parent: Path) -> Iterator[None]:
    """Lock `parent`, which must be unused or already hold runs by seed."""
    if parent.is_file() or (any(parent.glob("[!.]*")) and not any(parent.glob(SEED_FOLDERS))):
        check_unused(parent)
    with sole_trainer(parent):
        yield


def model_folders(given: Sequence[str]) -> list[Path]:
    """Each folder once, or in its place the runs by seed that it holds."""
    folders = map(model_folder, given)
    found = [one for folder in folders for one in sorted(folder.glob(SEED_FOLDERS)) or [folder]]
    return list({one.resolve(): one for one in found}.values())


def corpus_of(folders: Sequence[Path]) -> str:
    """The address of the corpus that all these models were trained on."""
    found = {read_run(one)["corpus"] if (one / RUN).exists() else "" for one in folders}
    if len(found) > 1 or not all(found):
        raise AacError(f"{folders[0]}: does not say which corpus to score on. Add --corpus.")
    return str(found.pop())

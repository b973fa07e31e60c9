"""Choosing a tagger: by name or path, or as the one that a model learnt from."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from aac_helpers.errors import AacError
from aac_helpers.events.tagger import Tagger
from aac_helpers.store.downloads import fetch, in_mirror
from aac_helpers.store.paths import as_path

type TaggerChoice = Tagger | str | os.PathLike[str] | None

DEFAULT = "mn04"
# The taggers that can be downloaded, each with its path in a mirror.
PUBLISHED = {
    "mn04": "efficientat/mn04_as_mAP_432.pt",
    "mn10": "efficientat/mn10_as_mAP_471.pt",
    "panns": "panns/Cnn14_mAP=0.431.pth",
}
BUNDLED = "tagger"  # the folder of a mirror that holds a checkpoint or export that a user named

_CHECKPOINT_SUFFIXES = (".pt", ".pth")


def load_tagger(choice: TaggerChoice = None) -> Tagger:
    """Load `mn04`, `mn10`, `panns`, `builtin`, a checkpoint file, or an ONNX export's folder.

    With no choice it is `AAC_TAGGER`, or else the one in `AAC_MIRROR`, or else `mn04`, which
    downloads 4 MB once. A tagger that is already loaded is returned as it is.
    """
    if not isinstance(choice, str | os.PathLike | None):
        if not is_loaded(choice):
            raise AacError(
                f"A {type(choice).__name__} is not a tagger. Subclass Tagger, or pass a function "
                "that gives embeddings to train as features=."
            )
        return choice
    choice = chosen_tagger(choice)
    if choice == "builtin":
        from aac_helpers.events.builtin import BuiltinTagger

        return BuiltinTagger()
    path = _published(choice) if choice in PUBLISHED else as_path(choice).absolute()
    if path.is_dir():
        from aac_helpers.events.onnx_export import OnnxExport

        tagger: Tagger = OnnxExport(path)
    elif path.suffix.lower() in _CHECKPOINT_SUFFIXES:
        from aac_helpers.events.efficientat import EfficientAT, graph_of
        from aac_helpers.events.panns import Panns

        graph = choice != "panns" and graph_of(path)
        tagger = EfficientAT(path, graph) if graph else Panns(path)
    else:
        raise AacError(
            f"{choice}: not a tagger. Name {', '.join(PUBLISHED)} or builtin, a .pt or .pth "
            "checkpoint, or a folder with an ONNX export."
        )
    tagger.source = choice if choice in PUBLISHED else str(path)
    return tagger


def is_loaded(choice: object) -> bool:
    """Whether `choice` is a tagger itself."""
    return hasattr(choice, "hear")


def _published(name: str) -> Path:
    # A mirror's Cnn14 may be the user's own, so it is taken as it is.
    if name == "panns" and (mirrored := in_mirror(PUBLISHED[name])):
        return mirrored.absolute()
    try:
        return fetch(PUBLISHED[name]).absolute()
    except AacError as error:
        raise AacError(f"No tagger: {error} Or name a copy with --tagger or AAC_TAGGER.") from None


def chosen_tagger(choice: str | os.PathLike[str] | None = None, default: str = DEFAULT) -> str:
    """`choice`, or else `AAC_TAGGER`, or else the mirror's tagger, or else `default`."""
    if isinstance(choice, os.PathLike):
        return str(as_path(choice).absolute())  # so that Path("mn04") is not the name
    if named := choice or os.environ.get("AAC_TAGGER"):
        return named
    return bundled_tagger(in_mirror(""), default) or default


def bundled_tagger(mirror: Path | None, default: str = DEFAULT) -> str | None:
    """What a mirror has in its `tagger` folder, or else a published tagger: `default` if it can."""
    if mirror is None:
        return None
    for path in sorted((mirror / BUNDLED).glob("[!.]*")):
        if path.suffix.lower() in (".onnx", *_CHECKPOINT_SUFFIXES):
            return str(path.parent if path.suffix.lower() == ".onnx" else path)
    held = [name for name, place in PUBLISHED.items() if (mirror / place).exists()]
    return default if default in held else next(iter(held), None)


def is_to_be_had(choice: str) -> bool:
    """Whether `choice` is a tagger's name, or a path that is there."""
    return choice in (*PUBLISHED, "builtin") or (bool(choice) and as_path(choice).exists())


def files_needed(choice: str | None = None) -> list[str]:
    """The public files that `load_tagger` would fetch."""
    return [PUBLISHED[name]] if (name := chosen_tagger(choice)) in PUBLISHED else []


def likely_taggers(*leads: str, last_resort: str | None) -> Iterator[Tagger]:
    """Load in turn the taggers that something saved may have used, for the caller to check.

    Those that this machine is set to use come first. Only `last_resort` may fail aloud.
    """
    here = [os.environ.get("AAC_TAGGER"), bundled_tagger(in_mirror(""))]
    for choice in dict.fromkeys([*here, *leads]):
        if choice and choice != last_resort:
            with suppress(AacError):
                yield load_tagger(choice)
    if last_resort:
        yield load_tagger(last_resort)

"""Choosing a tagger by name or path."""

import os
from pathlib import Path
from typing import TypeAlias

from aac_helpers.downloads import in_mirror, names_under, unreachable_hosts
from aac_helpers.errors import AacError
from aac_helpers.events.tagger import Tagger

TaggerChoice: TypeAlias = Tagger | str | os.PathLike[str] | None

BUNDLED = "tagger"  # the folder of a mirror that holds an EfficientAT export

_HOW = (
    "Name a folder with an EfficientAT ONNX export, or a Cnn14 .pth file, with --tagger or "
    "AAC_TAGGER; or put the checkpoint at AAC_MIRROR/panns/Cnn14_mAP=0.431.pth."
)


def load_tagger(choice: TaggerChoice = None) -> Tagger:
    """Load `panns`, `builtin`, an EfficientAT folder or a Cnn14 checkpoint file.

    With no choice it is `AAC_TAGGER`, or else the one in `AAC_MIRROR`, or else `panns`, which
    downloads 327 MB once. A tagger that is already loaded is returned as it is.
    """
    if not isinstance(choice, str | os.PathLike | None):
        return choice
    choice = chosen_tagger(choice)
    if choice == "builtin":
        from aac_helpers.events.builtin import BuiltinTagger

        return BuiltinTagger()
    if choice != "panns" and Path(choice).expanduser().is_dir():
        from aac_helpers.events.efficientat import EfficientAT

        return EfficientAT(Path(choice).expanduser())

    from aac_helpers.events.panns import Panns

    if choice == "panns":
        check_panns_can_be_had()
        return Panns()
    if Path(choice).suffix in (".pth", ".pt"):
        return Panns(Path(choice).expanduser())
    raise AacError(f"{choice}: not a tagger. {_HOW}")


def check_panns_can_be_had() -> None:
    """Raise `AacError` within seconds if PANNs is not here and cannot be downloaded."""
    if hosts := unreachable_hosts(files_needed("panns")):
        raise AacError(f"No tagger: PANNs needs {' and '.join(hosts)}, out of reach. {_HOW}")


def files_needed(choice: str | None = None) -> list[str]:
    """The public files that `load_tagger` would fetch."""
    return names_under("panns/", "audioset/class") if chosen_tagger(choice) == "panns" else []


def chosen_tagger(choice: str | os.PathLike[str] | None) -> str:
    """`choice`, or else `AAC_TAGGER`, or else the mirror's `tagger` folder, or else `panns`."""
    if named := choice or os.environ.get("AAC_TAGGER"):
        return os.fspath(named)
    bundled = in_mirror(BUNDLED)
    return str(bundled) if bundled and any(bundled.glob("*.onnx")) else "panns"

"""Reading a PyTorch checkpoint without running anything in it. Only the worker may call this."""

from pathlib import Path
from typing import Any

from aac_helpers.errors import AacError


def read_weights(checkpoint: Path) -> dict[str, Any]:
    import torch

    try:
        # `weights_only` refuses any pickled object but tensors and plain containers.
        return dict(torch.load(checkpoint, "cpu", weights_only=True))
    except Exception as error:  # a foreign file can fail in the unpickler in many ways
        raise AacError(
            f"{checkpoint}: not a whole checkpoint of plain weights ({type(error).__name__})."
        ) from None

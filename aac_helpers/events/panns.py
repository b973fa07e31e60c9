"""PANNs' Cnn14, through panns-inference's model class, in the worker process.

Kong et al. (2020), "PANNs: large-scale pretrained audio neural networks for audio pattern
recognition".
"""

import importlib.util
import sys
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from aac_helpers.arrays import Floats
from aac_helpers.corpora.audioset import class_names
from aac_helpers.errors import AacError
from aac_helpers.events.checkpoints import read_weights
from aac_helpers.events.tagger import Prediction, Tagger
from aac_helpers.worker import in_worker

_RATE = 32_000
_FEWEST_SAMPLES = 16_000  # under about 10,000, the pooling layers have nothing left and crash


class Panns(Tagger):
    """Cnn14, on a GPU if PyTorch finds one. The checkpoint is only ever read."""

    name = "PANNs Cnn14"
    sample_rate = _RATE

    def __init__(self, checkpoint: Path) -> None:
        self.weights, self.labels = checkpoint, class_names()
        self.predict(np.zeros(_FEWEST_SAMPLES, np.float32))  # so that a bad file fails here, once

    def predict(self, audio: Floats) -> Prediction:
        # One clip at a time: Cnn14 averages over padding, so a batch would change the result.
        padded = np.pad(audio, (0, max(0, _FEWEST_SAMPLES - len(audio))))
        return in_worker(_predict, self.weights, padded.astype(np.float32))


# The rest runs in the worker.


def cnn14() -> Any:
    """A new Cnn14 with random weights, from a package that is never initialised.

    Importing `panns_inference` runs `wget` into the home folder. Registering the package without
    running its `__init__.py` lets us import the one module that we need.
    """
    package = importlib.util.find_spec("panns_inference")
    if package is None:
        raise AacError("PANNs needs a package that is missing. Run: pip install panns-inference")
    sys.modules.setdefault("panns_inference", importlib.util.module_from_spec(package))
    return importlib.import_module("panns_inference.models").Cnn14(
        _RATE, window_size=1024, hop_size=320, mel_bins=64, fmin=50, fmax=14_000, classes_num=527
    )


@cache
def _model(checkpoint: Path) -> Any:
    import torch

    model, weights = cnn14(), read_weights(checkpoint)
    try:
        model.load_state_dict(weights["model"])
    except (AttributeError, KeyError, RuntimeError, TypeError):
        raise AacError(f"{checkpoint}: not a checkpoint of PANNs' Cnn14.") from None
    return model.to("cuda" if torch.cuda.is_available() else "cpu").eval()


def _predict(checkpoint: Path, audio: Floats) -> Prediction:
    import torch

    model = _model(checkpoint)
    with torch.inference_mode():
        outputs = model(torch.from_numpy(audio)[None].to(next(model.parameters()).device))
    return outputs["clipwise_output"][0].cpu().numpy(), outputs["embedding"][0].cpu().numpy()

"""EfficientAT's taggers, such as `mn04` and `mn10`, from a checkpoint in the publisher's layout.

Schmid et al. (2023), "Efficient large-scale audio tagging via Transformer-to-CNN knowledge
distillation".
"""

import gzip
import re
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime

from aac_helpers.arrays import Floats
from aac_helpers.audio.features import band_power
from aac_helpers.audio.reading import resample
from aac_helpers.corpora.audioset import class_names
from aac_helpers.errors import AacError
from aac_helpers.events.tagger import (
    STEP_SECONDS,
    Prediction,
    Tagger,
    levelled,
    stacked,
    windows_of,
)
from aac_helpers.progress import map_in_threads
from aac_helpers.store.cache import cache_folder
from aac_helpers.store.paths import content_hash
from aac_helpers.store.writing import atomic
from aac_helpers.worker import in_worker

RATE, BANDS = 32_000, 128
FINE_STEP_SECONDS = 0.625  # about two columns

_FFT, _HOP, _WINDOW, _HIGHEST_HZ = 1024, 320, 800, 15_000
_FRAMES_PER_SECOND, _FRAMES_PER_COLUMN = RATE // _HOP, 32
_FEWEST_FRAMES = 250  # the network takes most shorter clips for music
_WIDTH_OF_MN10 = 960
_GRAPH_VERSION = 1  # raise it when `mobilenet.py` changes


class EfficientAT(Tagger):
    """One pass over each 10 s gives both its probabilities and its timeline."""

    sample_rate = heard_rate = RATE

    def __init__(self, checkpoint: Path, graph: bytes) -> None:
        if re.search(r"_as_(hop|mels)_\d", checkpoint.name):  # only their names tell them apart
            raise AacError(f"{checkpoint}: reads another spectrogram than mn10_as does. Use that.")
        self.weights, self.labels = checkpoint, class_names()
        try:
            self._session = open_session(graph)
            probabilities, embedding = self.predict(np.zeros(RATE, np.float32))
        except Exception as error:  # onnxruntime's errors share no narrower base class
            raise AacError(f"{checkpoint}: its weights' shapes do not fit together.") from error
        if len(probabilities) != len(self.labels) or not np.isfinite(probabilities).all():
            raise AacError(f"{checkpoint}: does not give probabilities of AudioSet's 527 classes.")
        self.name = f"mn{round(10 * len(embedding) / _WIDTH_OF_MN10):02}"

    def predict(self, audio: Floats) -> Prediction:
        return self._one_pass(audio)[0]

    def predict_over_time(self, audio: Floats, rate: int) -> tuple[Prediction, Prediction]:
        windows = windows_of(levelled(audio - audio.mean()), rate)
        steps = max(1, round(len(windows[0]) / rate / FINE_STEP_SECONDS))
        # Resampling takes as long as the network does, so it is shared among the threads too.
        passes = map_in_threads(lambda x: self._one_pass(resample(x, rate, RATE), steps), windows)
        by_step = [step for _, *some in passes for step in some]
        return stacked([whole for whole, *_ in passes]), stacked(by_step)

    def _one_pass(self, audio: Floats, steps: int = 0) -> list[Prediction]:
        """The prediction for all of `audio`, and then for each of its equal steps."""
        features = spectrogram(audio)
        centres = np.arange(0, len(features), _FRAMES_PER_COLUMN) / _FRAMES_PER_SECOND
        middles = (np.arange(steps) + 0.5) * len(audio) / RATE / max(steps, 1)
        # The head learnt from means over 10 s, and sees things in a mean of very few columns. So
        # a step's probabilities also take in the time around it, and only its embedding does not.
        distances = np.abs(centres - middles[:, None])
        around, own = (np.maximum(0, 1 - distances / r) for r in (STEP_SECONDS, FINE_STEP_SECONDS))
        shares = np.vstack([np.ones_like(centres), around, own])
        feed = {
            "spectrogram": np.ascontiguousarray(features.T)[None, None],
            "shares": (shares / shares.sum(axis=1, keepdims=True)).astype(np.float32),
        }
        probabilities, embeddings = self._session.run(None, feed)
        return list(zip(probabilities, [embeddings[0], *embeddings[1 + steps :]], strict=False))


def spectrogram(audio: Floats) -> Floats:
    """EfficientAT's own log-Mel of audio at `RATE`: (frames, bands), at least 2.5 s long."""
    emphasised = audio[1:] - np.float32(0.97) * audio[:-1]
    centred = np.pad(np.pad(emphasised, (0, _FFT)), (_FFT // 2, 0), "reflect")
    power = band_power(centred, _HANN, _HOP, _FILTERS)
    power = np.pad(power, ((0, max(0, _FEWEST_FRAMES - len(power))), (0, 0)))
    return np.asarray((np.log(power + 1e-5) + 4.5) / 5)


def _kaldi_mel_filters() -> Floats:
    """Triangles that are straight on the Mel scale and peak at 1: (bins, bands)."""
    mels = np.log1p(np.fft.rfftfreq(_FFT, 1 / RATE) / 700)
    position = mels / np.log1p(_HIGHEST_HZ / 700) * (BANDS + 1)
    return np.maximum(0, 1 - np.abs(position[:, None] - np.arange(1, BANDS + 1))).astype("f")


_HANN = np.pad(np.hanning(_WINDOW), (_FFT - _WINDOW) // 2).astype(np.float32)
_FILTERS = _kaldi_mel_filters()


def open_session(model: Path | bytes) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # clips or windows run side by side, which is faster
    options.log_severity_level = 4
    return onnxruntime.InferenceSession(model, options)


def graph_of(checkpoint: Path) -> bytes | None:
    """The checkpoint's network, or None if the file has the layout of PANNs' checkpoints.

    Reading it needs PyTorch, which takes seconds to start, so the result is kept in the cache.
    """
    name = f"{_GRAPH_VERSION}-{content_hash(checkpoint)}.onnx.gz"  # gzip, for its checksum
    with suppress(AacError, EOFError, OSError, zlib.error):
        if kept := gzip.decompress((cache_folder("taggers") / name).read_bytes()):
            return kept
    if graph := in_worker(_convert, checkpoint.absolute()):
        with suppress(AacError), atomic(cache_folder("taggers") / name) as draft:
            draft.write_bytes(gzip.compress(graph, compresslevel=0))
    return graph


def _convert(checkpoint: Path) -> bytes | None:
    """Runs in the worker."""
    from aac_helpers.events.checkpoints import read_weights
    from aac_helpers.events.mobilenet import MobileNet

    if "model" in (weights := read_weights(checkpoint)):
        return None
    try:
        return MobileNet({name: one.float().numpy() for name, one in weights.items()}).graph()
    except (AttributeError, KeyError, ValueError) as error:
        raise AacError(
            f"{checkpoint}: neither a Cnn14 nor one of EfficientAT's MobileNets with the usual "
            f"head, such as mn04_as or mn10_as ({type(error).__name__}: {error})."
        ) from None

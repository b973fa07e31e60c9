"""A tagger from a folder that holds an EfficientAT model exported to ONNX."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnxruntime
import scipy.special

from aac_helpers.arrays import Floats
from aac_helpers.audio.features import band_power
from aac_helpers.errors import AacError
from aac_helpers.events.audioset import CLASS_LIST, audioset_classes, read_class_list
from aac_helpers.events.tagger import Tagger
from aac_helpers.progress import map_in_threads

_RATE, _FFT, _HOP, _WINDOW, _BANDS, _HIGHEST_HZ = 32_000, 1024, 320, 800, 128, 15_000
_FRAMES, _SHORTEST_REPEAT = 1000, 250  # 10 s and 2.5 s


class EfficientAT(Tagger):
    """The folder holds one `.onnx` file, and optionally AudioSet's class list."""

    sample_rate = _RATE

    def __init__(self, folder: Path) -> None:
        models = [path for path in folder.glob("*.onnx") if not path.name.startswith(".")]
        if len(models) != 1:
            raise AacError(f"{folder}: a tagger folder needs one .onnx file, not {len(models)}.")
        own_list = folder / CLASS_LIST
        classes = read_class_list(own_list) if own_list.exists() else audioset_classes()
        self.name, self.weights = models[0].stem, models[0]
        self.labels = tuple(classes.values())
        self._window = np.pad(np.hanning(_WINDOW), (_FFT - _WINDOW) // 2).astype(np.float32)
        self._filters = _kaldi_mel_filters()

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # clips or pieces run side by side, which is faster
        options.log_severity_level = 4
        try:
            self._session = onnxruntime.InferenceSession(models[0], options)
            outputs = len(self.predict(np.zeros(_RATE, np.float32))[0])
        except Exception as error:  # onnxruntime's errors share no narrower base class
            cause = " ".join(str(error).split())[:200]
            raise AacError(f"{models[0]}: not a working EfficientAT export ({cause}).") from None
        if outputs != len(self.labels):
            raise AacError(f"{models[0]}: has {outputs} outputs for {len(self.labels)} classes.")

    def predict(self, audio: Floats) -> tuple[Floats, Floats]:
        emphasised = audio[1:] - np.float32(0.97) * audio[:-1]
        centred = np.pad(np.pad(emphasised, (0, _FFT)), (_FFT // 2, 0), "reflect")
        power = band_power(centred, self._window, _HOP, self._filters)
        # The model has only seen 10 s clips, and misses much in a shorter one. Repeating the sound
        # suits it better than silence does, if pauses keep one knock from becoming a drum roll.
        power = np.pad(power, ((0, max(0, _SHORTEST_REPEAT - len(power))), (0, 0)))
        spectrogram = (np.log(power + 1e-5) + 4.5) / 5
        spectrogram = np.resize(spectrogram, (max(len(power), _FRAMES), _BANDS))
        feed = {self._session.get_inputs()[0].name: spectrogram.T[None, None]}
        logits, embedding = self._session.run(None, feed)
        return scipy.special.expit(logits.ravel()), embedding.ravel()

    def predict_each(self, pieces: Sequence[Floats]) -> list[tuple[Floats, Floats]]:
        return map_in_threads(self.predict, pieces)


def _kaldi_mel_filters() -> Floats:
    """Triangles that are straight on the Mel scale and peak at 1: (bins, bands)."""
    mels = np.log1p(np.fft.rfftfreq(_FFT, 1 / _RATE) / 700)
    position = mels / np.log1p(_HIGHEST_HZ / 700) * (_BANDS + 1)
    return np.maximum(0, 1 - np.abs(position[:, None] - np.arange(1, _BANDS + 1))).astype("f")

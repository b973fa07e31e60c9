"""A tagger from a folder that holds an EfficientAT model exported to ONNX."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
import scipy.special
import xxhash

from aac_helpers.arrays import Floats
from aac_helpers.corpora.audioset import CLASS_LIST, class_names, read_class_list
from aac_helpers.errors import AacError
from aac_helpers.events.efficientat import BANDS, RATE, open_session, spectrogram
from aac_helpers.events.tagger import Prediction, Tagger
from aac_helpers.progress import map_in_threads
from aac_helpers.store.paths import content_hash

_FRAMES = 1000  # 10 s


class OnnxExport(Tagger):
    """The folder holds one `.onnx` file, and optionally a list of its classes.

    An export does not show its feature map, so each step of its timeline costs another pass.
    """

    sample_rate = RATE
    weights: Path

    def __init__(self, folder: Path) -> None:
        models = list(folder.glob("[!.]*.onnx"))
        if len(models) != 1:
            raise AacError(f"{folder}: a tagger folder needs one .onnx file, not {len(models)}.")
        self.name, self.weights = models[0].stem, models[0]
        own = folder / CLASS_LIST
        self.labels = tuple(read_class_list(own).values()) if own.exists() else class_names()
        try:
            self._session = open_session(models[0])
            outputs = len(self.predict(np.zeros(RATE, np.float32))[0])
        except Exception as error:  # onnxruntime's errors share no narrower base class
            cause = " ".join(str(error).split())[:200]
            raise AacError(f"{models[0]}: not a working EfficientAT export ({cause}).") from None
        if outputs != len(self.labels):
            raise AacError(f"{models[0]}: has {outputs} outputs for {len(self.labels)} classes.")

    @cached_property
    def files(self) -> list[Path]:
        """The model, and then the files in which it keeps weights, such as `.onnx.data`."""
        import onnx

        tensors = onnx.load(self.weights, load_external_data=False).graph.initializer
        notes = (note for tensor in tensors for note in tensor.external_data)
        places = {note.value for note in notes if note.key == "location"}
        return [self.weights, *(self.weights.parent / place for place in sorted(places))]

    @cached_property
    def fingerprint(self) -> str:
        own, *others = map(content_hash, self.files)
        return xxhash.xxh3_128_hexdigest("".join([own, *others]).encode()) if others else own

    def predict(self, audio: Floats) -> Prediction:
        features = spectrogram(audio)
        # An export may take 10 s and no less, so a shorter clip is repeated.
        features = np.resize(features, (max(len(features), _FRAMES), BANDS))
        feed = {self._session.get_inputs()[0].name: features.T[None, None]}
        logits, embedding = self._session.run(None, feed)
        return scipy.special.expit(logits.ravel()), embedding.ravel()

    def predict_each(self, pieces: Sequence[Floats]) -> list[Prediction]:
        return map_in_threads(self.predict, pieces)

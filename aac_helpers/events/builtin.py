"""A small tagger that knows the synthesiser's sounds and nothing else."""

from pathlib import Path
from threading import Lock

import numpy as np

from aac_helpers.arrays import Floats, Tensor
from aac_helpers.audio.features import LogMelSettings, log_mel_of_mono
from aac_helpers.audio.synthesiser import KINDS
from aac_helpers.events.tagger import COMMON_RATE, Tagger
from aac_helpers.layers.convolutions import ConvEncoder
from aac_helpers.layers.masking import masked_max
from aac_helpers.layers.part import Part

import keras  # isort: skip  (after `layers`, which imports it quietly)

WEIGHTS = Path(__file__).parent.parent / "models" / "builtin-tagger.weights.h5"
FEATURES = LogMelSettings(sample_rate=COMMON_RATE, window_length=512, hop=256)


class TaggerNetwork(Part, keras.Model):
    """Convolutions, then each pattern's strongest moment, then one logit per kind of sound."""

    def __init__(self) -> None:
        super().__init__()
        self.encoder = ConvEncoder(width=128, channels=[16, 32, 64, 64], pools=[4, 2, 2, 1])
        self.classify = keras.layers.Dense(len(KINDS))
        self(self.batch_of(np.zeros((1, FEATURES.bands), np.float32)))

    def batch_of(self, features: Floats) -> tuple[Tensor, Tensor]:
        """One log-Mel, padded to two or more whole strides, and the mask of its real frames."""
        stride, frames = self.encoder.stride, len(features)
        padded = np.pad(features, ((0, max(-frames % stride, 2 * stride - frames)), (0, 0)))
        valid = np.arange(len(padded)) < frames
        return keras.ops.convert_to_tensor(padded[None]), keras.ops.convert_to_tensor(valid[None])

    def embed(self, batch: tuple[Tensor, Tensor], training: bool = False) -> Tensor:
        return masked_max(*self.encoder(*batch, training=training))

    def call(self, batch: tuple[Tensor, Tensor], training: bool = False) -> Tensor:
        return self.classify(self.embed(batch, training))


class BuiltinTagger(Tagger):
    """It hears every recording as some of its fourteen sounds, so it is never a default."""

    name, source = "built-in tagger", "builtin"
    caveat = "The built-in tagger knows only the course's synthesised sounds, not real recordings."
    sample_rate = COMMON_RATE
    labels = tuple(KINDS.values())

    def __init__(self, weights: Path = WEIGHTS) -> None:
        self.weights = weights
        self._network = TaggerNetwork()
        self._network.load_weights(weights)
        self._one_at_a_time = Lock()

    def predict(self, audio: Floats) -> tuple[Floats, Floats]:
        features = log_mel_of_mono(np.append(audio, np.float32(0)), FEATURES)
        with self._one_at_a_time:  # Keras layers are not made for threads
            embedding = self._network.embed(self._network.batch_of(features))
            probabilities = keras.ops.sigmoid(self._network.classify(embedding))
        to_numpy = keras.ops.convert_to_numpy
        return to_numpy(probabilities)[0], to_numpy(embedding)[0]

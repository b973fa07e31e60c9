"""Encoders: from a padded batch of inputs to the sequence of vectors that a decoder looks at.

The stack of GRUs is that of Drossos et al. (2017), "Automated audio captioning with recurrent
neural networks".

Each takes `inputs` (clips, steps, values) and `valid` (clips, steps), which is False on padding,
and returns `memory` (clips, fewer steps, width) with its own `valid`. Each has a `width`, and a
`stride`: the number of input steps per memory step.
"""

from collections.abc import Sequence

from keras import layers, ops

from aac_helpers.arrays import Tensor
from aac_helpers.layers.convolutions import ConvEncoder
from aac_helpers.layers.masking import centre_log_mel, masked_max
from aac_helpers.layers.part import Part
from aac_helpers.layers.wide_gru import WideGru

RECURRENT_LAYERS = {"gru": layers.GRU, "lstm": layers.LSTM}


class ConvGruEncoder(Part):
    """Convolutions find short patterns; a bidirectional GRU puts them in context."""

    reads = "log-mel"

    def __init__(
        self, *, width: int, channels: Sequence[int], pools: Sequence[int], dropout: float
    ) -> None:
        super().__init__()
        self.convolutions = ConvEncoder(width=width, channels=channels, pools=pools)
        self.width, self.stride = width, self.convolutions.stride
        self.dropout = layers.Dropout(dropout)
        self.gru = layers.Bidirectional(layers.GRU(width // 2, return_sequences=True))

    def call(self, inputs: Tensor, valid: Tensor, training: bool = False) -> tuple[Tensor, Tensor]:
        patterns, valid = self.convolutions(inputs, valid, training=training)
        patterns = self.dropout(patterns, training=training)
        return patterns + self.gru(patterns, mask=valid), valid


class RecurrentEncoder(Part):
    """Bidirectional GRU or LSTM layers over the log-Mel's frames, or the peaks of every few."""

    reads = "log-mel"

    def __init__(self, *, cell: str, units: int, depth: int, stride: int, dropout: float) -> None:
        super().__init__()
        self.width, self.stride = 2 * units, stride
        self.dropout = layers.Dropout(dropout)
        kind = WideGru if (cell, stride) == ("gru", 1) else RECURRENT_LAYERS[cell]
        self.stack = [
            layers.Bidirectional(kind(units, return_sequences=True)) for _ in range(depth)
        ]

    def call(self, inputs: Tensor, valid: Tensor, training: bool = False) -> tuple[Tensor, Tensor]:
        steps = ops.where(valid[..., None], centre_log_mel(inputs, valid), -1e4)
        steps, valid = ops.max_pool(steps, self.stride), valid[:, :: self.stride]
        steps = ops.where(valid[..., None], steps, 0)
        for layer in self.stack:
            steps = self.dropout(layer(steps, mask=valid), training=training)
        return steps, valid


class SummaryEncoder(Part):
    """GRU layers, boiled down to a memory of one step: a single vector for the whole clip.

    With a `sentence_size`, that vector is projected to the size of an S-BERT vector.
    """

    reads = "log-mel"

    def __init__(
        self, *, units: int, depth: int, stride: int, dropout: float, sentence_size: int = 0
    ) -> None:
        super().__init__()
        self.grus = RecurrentEncoder(
            cell="gru", units=units, depth=depth, stride=stride, dropout=dropout
        )
        self.width, self.stride = sentence_size or self.grus.width, stride
        self.normalise = layers.LayerNormalization()
        self.project = layers.Dense(sentence_size) if sentence_size else layers.Identity()

    def call(self, inputs: Tensor, valid: Tensor, training: bool = False) -> tuple[Tensor, Tensor]:
        summary = self.normalise(masked_max(*self.grus(inputs, valid, training=training)))
        return self.project(summary)[:, None], valid[:, :1]

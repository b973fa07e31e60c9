"""Decoders with no recurrence, which read all the words so far at once. See `decoders.py`.

The Transformer: Vaswani et al. (2017), "Attention is all you need".
Gated convolutions: Dauphin et al. (2017), "Language modeling with gated convolutional networks".
"""

import numpy as np
from keras import layers, ops

from aac_helpers.arrays import Tensor
from aac_helpers.layers.masking import masked_max
from aac_helpers.layers.part import Part


class ParallelDecoder(Part):
    """Word and position vectors, a stack of blocks, and scores. Its state is the tokens so far."""

    def __init__(
        self, vocabulary_size: int, width: int, blocks: list[Part], dropout: float
    ) -> None:
        super().__init__()
        self.width, self.blocks = width, blocks
        self.embed = layers.Embedding(vocabulary_size, width)
        self.dropout = layers.Dropout(dropout)
        self.normalise = layers.LayerNormalization()
        self.score_words = layers.Dense(vocabulary_size)

    def start(self, memory: Tensor, valid: Tensor, captions: int) -> Tensor:
        return ops.zeros((ops.shape(memory)[0], captions, 0), "int32")

    def call(
        self, tokens: Tensor, state: Tensor, memory: Tensor, valid: Tensor, training: bool = False
    ) -> tuple[Tensor, Tensor, Tensor]:
        so_far = ops.concatenate([state, ops.cast(tokens, "int32")], axis=-1)
        hidden = self.embed(so_far) * self.width**0.5 + self._positions(ops.shape(so_far)[-1])
        hidden = self.dropout(hidden, training=training)
        for block in self.blocks:
            hidden, attention = block(hidden, memory, valid, training=training)
        new = hidden[:, :, ops.shape(state)[-1] :]
        return self.score_words(self.normalise(new)), so_far, attention

    def _positions(self, length: int) -> Tensor:
        """Waves of many lengths, whose values together tell each position from every other."""
        rates = np.geomspace(1, 1e-3, self.width // 2, dtype=np.float32)
        angles = ops.cast(ops.arange(length), "float32")[:, None] * rates
        return ops.cast(ops.concatenate([ops.sin(angles), ops.cos(angles)], -1), self.compute_dtype)


class TransformerBlock(Part):
    """Each word attends to the words before it, then to the memory, then passes two layers."""

    def __init__(self, width: int, heads: int, dropout: float) -> None:
        super().__init__()
        self.to_words = layers.MultiHeadAttention(heads, width // heads)
        self.to_memory = layers.MultiHeadAttention(heads, width // heads)
        self.widen, self.narrow = layers.Dense(2 * width, activation="relu"), layers.Dense(width)
        self.normalise = [layers.LayerNormalization() for _ in range(3)]
        self.dropout = layers.Dropout(dropout)

    def call(
        self, hidden: Tensor, memory: Tensor, valid: Tensor, training: bool = False
    ) -> tuple[Tensor, Tensor]:
        clips, captions, length, width = shape = ops.shape(hidden)
        words = ops.reshape(self.normalise[0](hidden), (-1, length, width))
        hidden += ops.reshape(self.to_words(words, words, use_causal_mask=True), shape)

        # All of a clip's captions ask its memory together, so the memory is never copied.
        queries = ops.reshape(self.normalise[1](hidden), (clips, -1, width))
        heard, attention = self.to_memory(
            queries, memory, attention_mask=valid[:, None], return_attention_scores=True
        )
        hidden += ops.reshape(heard, shape)
        change = self.narrow(self.widen(self.normalise[2](hidden)))
        attention = ops.reshape(ops.mean(attention, axis=1), (clips, captions, length, -1))
        return hidden + self.dropout(change, training=training), attention


class CausalConvBlock(Part):
    """A gated convolution over each word and two earlier ones, told a summary of the memory."""

    def __init__(self, width: int, spacing: int, dropout: float) -> None:
        super().__init__()
        self.normalise = layers.LayerNormalization()
        self.convolution = layers.Conv1D(2 * width, 3, padding="causal", dilation_rate=spacing)
        self.summarise = layers.Dense(2 * width)
        self.dropout = layers.Dropout(dropout)

    def call(
        self, hidden: Tensor, memory: Tensor, valid: Tensor, training: bool = False
    ) -> tuple[Tensor, None]:
        clips, captions, length, width = ops.shape(hidden)
        patterns = self.convolution(ops.reshape(self.normalise(hidden), (-1, length, width)))
        patterns = ops.reshape(patterns, (clips, captions, length, 2 * width))
        patterns += self.summarise(masked_max(memory, valid))[:, None, None]
        return hidden + self.dropout(ops.glu(patterns), training=training), None


def transformer_decoder(
    vocabulary_size: int, memory_width: int, *, width: int, depth: int, heads: int, dropout: float
) -> ParallelDecoder:
    blocks: list[Part] = [TransformerBlock(width, heads, dropout) for _ in range(depth)]
    return ParallelDecoder(vocabulary_size, width, blocks, dropout)


def convolution_decoder(
    vocabulary_size: int, memory_width: int, *, width: int, depth: int, dropout: float
) -> ParallelDecoder:
    """The spacing doubles from block to block, so three blocks see fifteen words."""
    blocks: list[Part] = [CausalConvBlock(width, 2**number, dropout) for number in range(depth)]
    return ParallelDecoder(vocabulary_size, width, blocks, dropout)

"""Decoders: from the encoder's memory and the words so far to scores for the next word.

`BlindDecoder` follows the baseline system of the DCASE 2020 challenge's task 6.
`RecurrentDecoder`: Cho et al. (2014), "Learning phrase representations using RNN encoder-decoder
for statistical machine translation".
`AttentionDecoder`: Luong et al. (2015), "Effective approaches to attention-based neural machine
translation".

`tokens` has shape (clips, captions, words). The middle axis holds a clip's five references in
training and its beams in decoding, so a clip is only ever encoded once.

A decoder's `start` gives its state before the first word, as (clips, captions, values). `call`
returns the logits of the word after each token, the state after the last, and its attention over
the memory, or None.
"""

from keras import layers, ops

from aac_helpers.arrays import Tensor
from aac_helpers.captioning.encoders import RECURRENT_LAYERS
from aac_helpers.layers.masking import masked_max
from aac_helpers.layers.part import Part


def run_recurrent(layer: Tensor, inputs: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
    """Run a GRU or LSTM over (clips, captions, steps, values). An LSTM's two states are joined."""
    clips, captions, length, size = ops.shape(inputs)
    rows = ops.reshape(inputs, (-1, length, size))
    states = ops.split(ops.reshape(state, (-1, state.shape[-1])), state.shape[-1] // layer.units, 1)
    if layer.built and inputs.shape[2] == 1:
        outputs, states = layer.cell(rows[:, 0], states)  # one step, without the loop's cost
    else:
        outputs, *states = layer(rows, initial_state=states)
    outputs = ops.reshape(outputs, (clips, captions, length, layer.units))
    return outputs, ops.reshape(ops.concatenate(states, -1), (clips, captions, state.shape[-1]))


def for_every_word(summary: Tensor, tokens: Tensor) -> Tensor:
    """Repeat (clips, width) to (clips, captions, words, width)."""
    return summary[:, None, None] * ops.ones_like(tokens, summary.dtype)[..., None]


class BlindDecoder(Part):
    """Two GRU layers are fed the same summary at every step, and never see a word.

    It always writes `fixed_steps` tokens, so its captions are padded on the left with `<sos>`.
    """

    def __init__(
        self, vocabulary_size: int, memory_width: int, *, width: int, steps: int, dropout: float
    ) -> None:
        super().__init__()
        self.width, self.fixed_steps = width, steps
        self.first = layers.GRU(width, return_sequences=True, return_state=True)
        self.second = layers.GRU(width, return_sequences=True, return_state=True)
        self.dropout = layers.Dropout(dropout)
        self.score_words = layers.Dense(vocabulary_size)

    def start(self, memory: Tensor, valid: Tensor, captions: int) -> Tensor:
        return ops.zeros((ops.shape(memory)[0], captions, 2 * self.width), memory.dtype)

    def call(
        self, tokens: Tensor, state: Tensor, memory: Tensor, valid: Tensor, training: bool = False
    ) -> tuple[Tensor, Tensor, None]:
        repeated = for_every_word(masked_max(memory, valid), tokens)
        hidden, first = run_recurrent(self.first, repeated, state[..., : self.width])
        hidden, second = run_recurrent(self.second, hidden, state[..., self.width :])
        logits = self.score_words(self.dropout(hidden, training=training))
        return logits, ops.concatenate([first, second], axis=-1), None


class RecurrentDecoder(Part):
    """A GRU or LSTM reads the previous word, together with one summary of the memory."""

    def __init__(
        self,
        vocabulary_size: int,
        memory_width: int,
        *,
        cell: str,
        width: int,
        word_size: int,
        dropout: float,
    ) -> None:
        super().__init__()
        self.embed = layers.Embedding(vocabulary_size, word_size)
        self.summarise = layers.Dense(width)
        self.normalise = layers.LayerNormalization()
        self.begin = layers.Dense(2 * width if cell == "lstm" else width, activation="tanh")
        self.recurrent = RECURRENT_LAYERS[cell](width, return_sequences=True, return_state=True)
        self.dropout = layers.Dropout(dropout)
        self.score_words = layers.Dense(vocabulary_size)

    def start(self, memory: Tensor, valid: Tensor, captions: int) -> Tensor:
        return ops.repeat(self.begin(self._summary(memory, valid))[:, None], captions, axis=1)

    def call(
        self, tokens: Tensor, state: Tensor, memory: Tensor, valid: Tensor, training: bool = False
    ) -> tuple[Tensor, Tensor, None]:
        # Scaled down, or the summary would drown out the word, whose vector starts small.
        summary = for_every_word(self._summary(memory, valid), tokens) / 4
        inputs = self.dropout(ops.concatenate([self.embed(tokens), summary], -1), training=training)
        hidden, state = run_recurrent(self.recurrent, inputs, state)
        return self.score_words(self.dropout(hidden, training=training)), state, None

    def _summary(self, memory: Tensor, valid: Tensor) -> Tensor:
        return self.normalise(self.summarise(masked_max(memory, valid)))


class AttentionDecoder(Part):
    """A GRU reads the words so far, and its state asks the memory what comes next."""

    def __init__(
        self, vocabulary_size: int, memory_width: int, *, width: int, word_size: int, dropout: float
    ) -> None:
        super().__init__()
        self.width = width
        self.embed = layers.Embedding(vocabulary_size, word_size)
        self.begin = layers.Dense(width, activation="tanh")
        self.gru = layers.GRU(width, return_sequences=True, return_state=True)
        self.query = layers.Dense(memory_width, use_bias=False)
        self.combine = layers.Dense(width, activation="tanh")
        self.dropout = layers.Dropout(dropout)
        self.score_words = layers.Dense(vocabulary_size)

    def start(self, memory: Tensor, valid: Tensor, captions: int) -> Tensor:
        return ops.repeat(self.begin(masked_max(memory, valid))[:, None], captions, axis=1)

    def call(
        self, tokens: Tensor, state: Tensor, memory: Tensor, valid: Tensor, training: bool = False
    ) -> tuple[Tensor, Tensor, Tensor]:
        embedded = self.dropout(self.embed(tokens), training=training)
        states, state = run_recurrent(self.gru, embedded, state)

        match = ops.einsum("bcwd,bsd->bcws", self.query(states), memory) / self.width**0.5
        attention = ops.softmax(ops.where(valid[:, None, None], match, -1e4))
        heard = ops.einsum("bcws,bsd->bcwd", attention, memory)

        combined = self.combine(ops.concatenate([states, heard], axis=-1))
        logits = self.score_words(self.dropout(combined, training=training))
        return logits, state, attention

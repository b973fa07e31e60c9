"""Encoders that read what a pretrained model heard. They follow the rules in `encoders.py`.

Kong et al. (2020), "PANNs: large-scale pretrained audio neural networks for audio pattern
recognition", give such a model. Eren and Sert (2020), "Audio captioning based on combined audio and
semantic embeddings", caption from its output with a bidirectional GRU.
"""

from keras import layers, ops

from aac_helpers.arrays import Tensor
from aac_helpers.layers.part import Part


class TagEncoder(Part):
    """Dense layers over thresholded labels and the tagger's embedding, then a bidirectional GRU.

    Its first input step is the whole clip, so a clip with no label left is still not empty.
    """

    reads = "tags"
    stride = 1

    def __init__(self, *, classes: int, threshold: float, width: int, dropout: float) -> None:
        super().__init__()
        self.classes, self.threshold, self.width = classes, threshold, width
        self.from_labels = layers.Dense(width, use_bias=False)
        self.even_out = layers.LayerNormalization()
        self.from_embedding = layers.Dense(width)
        self.dropout = layers.Dropout(dropout)
        self.gru = layers.Bidirectional(layers.GRU(width // 2, return_sequences=True))
        self.normalise = layers.LayerNormalization()

    def call(self, inputs: Tensor, valid: Tensor, training: bool = False) -> tuple[Tensor, Tensor]:
        chances, embedding = inputs[..., : self.classes], inputs[..., self.classes :]
        # The square root lets a faint label be heard beside a certain one.
        labels = ops.where(chances >= self.threshold, 4 * ops.sqrt(chances), 0)
        steps = self.from_labels(self.dropout(labels, training=training))
        steps += self.from_embedding(self.dropout(self.even_out(embedding), training=training))
        steps = self.dropout(ops.relu(steps), training=training)
        return self.normalise(steps + self.gru(steps, mask=valid)), valid


class EmbeddingEncoder(Part):
    """A dense layer over each frame, the peaks of every few frames, then a bidirectional GRU.

    Every pretrained model has its own scale, so `standardise` takes away each value's mean and
    divides by its spread. Training measures the two before it starts, and never changes them.
    """

    reads = "embeddings"

    def __init__(self, *, frames_per_step: int, width: int, dropout: float) -> None:
        super().__init__()
        self.stride, self.width = frames_per_step, width
        self.standardise = layers.BatchNormalization(
            center=False, scale=False, epsilon=1e-20, trainable=False
        )
        self.dropout = layers.Dropout(dropout)
        self.project = layers.Dense(width, activation="relu")
        self.gru = layers.Bidirectional(layers.GRU(width // 2, return_sequences=True))
        self.normalise = layers.LayerNormalization()

    def call(self, inputs: Tensor, valid: Tensor, training: bool = False) -> tuple[Tensor, Tensor]:
        frames = ops.where(valid[..., None], self.standardise(inputs, training=False), 0)
        frames = self.project(self.dropout(frames, training=training))
        steps = ops.max_pool(ops.where(valid[..., None], frames, 0), self.stride)
        steps, valid = self.dropout(steps, training=training), valid[:, :: self.stride]
        return self.normalise(steps + self.gru(steps, mask=valid)), valid


class LabelEncoder(Part):
    """Dense layers over event labels, each with its share of the probability and its time.

    A label is a fixed vector of its meaning plus a learnt correction. The meaning lets a label
    that training hardly saw ("Cello") borrow from one that it did ("Violin").
    """

    reads = "labels"
    stride = 1

    def __init__(self, *, labels: int, meaning_size: int, width: int, dropout: float) -> None:
        super().__init__()
        self.width = width
        self.meaning = layers.Embedding(labels, meaning_size, trainable=False)
        self.correction = layers.Embedding(labels, width, embeddings_initializer="zeros")
        self.project = layers.Dense(width)
        self.alone = layers.Dense(width, activation="relu")
        self.together = layers.Dense(2 * width, activation="relu")
        self.mix = layers.Dense(width)
        self.normalise = layers.LayerNormalization()
        self.dropout = layers.Dropout(dropout)

    def call(self, inputs: Tensor, valid: Tensor, training: bool = False) -> tuple[Tensor, Tensor]:
        label = ops.cast(inputs[..., 0], "int32")
        share, position = inputs[..., 1:2], inputs[..., 2:]
        vectors = self.project(self.meaning(label)) + self.correction(label)
        vectors = self.dropout(vectors, training=training)
        alone = self.alone(ops.concatenate([vectors, 4 * share, 4 * position], axis=-1))

        # Each label also sees the style (the first row) and a summary of the other labels.
        weights = share * ops.cast(valid, share.dtype)[..., None]
        summary = ops.sum(alone * weights, axis=1) / ops.sqrt(ops.sum(weights, axis=1))
        context = ops.concatenate([summary, alone[:, 0]], axis=-1)[:, None]
        context = ops.repeat(context, ops.shape(alone)[1], axis=1)
        together = self.together(ops.concatenate([alone, context], axis=-1))
        return self.normalise(vectors + self.mix(self.dropout(together, training=training))), valid

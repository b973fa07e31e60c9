"""A small convolutional network over a log-Mel.

It follows the convolutional half of Cakir et al. (2017), "Convolutional recurrent neural networks
for polyphonic sound event detection", with strides to make it quick.
"""

import math
from collections.abc import Sequence

from keras import layers, ops

from aac_helpers.arrays import Tensor
from aac_helpers.layers.masking import centre_log_mel
from aac_helpers.layers.part import Part


class ConvBlock(Part):
    """A strided convolution over time and frequency, normalised, then the maximum over time.

    Taking the maximum keeps a click or a tick that a longer stride would step over.
    """

    def __init__(self, channels: int, *, kernel: int, strides: tuple[int, int], pool: int) -> None:
        super().__init__()
        self.pool = pool
        self.stride = strides[0] * pool
        self.convolution = layers.Conv2D(channels, kernel, strides, "same", use_bias=False)
        self.normalise = layers.BatchNormalization(momentum=0.9)

    def call(self, image: Tensor, valid: Tensor, training: bool = False) -> tuple[Tensor, Tensor]:
        # Zeroed padding looks like the edge of the picture, so it cannot change a result.
        image = image * ops.cast(valid, image.dtype)[:, :, None, None]
        image = self.normalise(self.convolution(image), training=training)
        if self.pool > 1:
            image = ops.max_pool(image, (self.pool, 1))
        return ops.relu(image), valid[:, :: self.stride]


class ConvEncoder(Part):
    """Strided convolutions over the log-Mel, then a dense layer over each step's bands."""

    reads = "log-mel"

    def __init__(self, *, width: int, channels: Sequence[int], pools: Sequence[int]) -> None:
        super().__init__()
        self.blocks = [ConvBlock(channels[0], kernel=4, strides=(2, 2), pool=pools[0])]
        self.blocks += [
            ConvBlock(count, kernel=3, strides=(1, 2), pool=pool)
            for count, pool in zip(channels[1:], pools[1:], strict=True)
        ]
        self.width = width
        self.stride = math.prod(block.stride for block in self.blocks)
        self.project = layers.Dense(width, activation="relu")

    def call(self, inputs: Tensor, valid: Tensor, training: bool = False) -> tuple[Tensor, Tensor]:
        image = centre_log_mel(inputs, valid)[..., None]
        for block in self.blocks:
            image, valid = block(image, valid, training=training)
        clips, steps, bands, channels = ops.shape(image)
        return self.project(ops.reshape(image, (clips, steps, bands * channels))), valid

"""Keras's GRU, rearranged to train faster on a CPU when its inputs are wide and long.

The GRU is from Cho et al. (2014): see `captioning/decoders.py`.
"""

import keras
from keras import layers, ops

from aac_helpers.arrays import Tensor
from aac_helpers.layers.graphs import has_gpu, on_tensorflow


@keras.saving.register_keras_serializable("aac_helpers")
class WideGru(layers.GRU):
    """The same weights and results, for masked use inside `Bidirectional`.

    Keras multiplies each frame by the input weights inside its loop, and adds to their gradient
    at every step. One large product before the loop does the same work far faster. On a GPU,
    cuDNN does that already, so the loop is left to it.
    """

    def inner_loop(
        self, sequences: Tensor, initial_state: Tensor, mask: Tensor, training: bool = False
    ) -> tuple[Tensor, Tensor, list[Tensor]]:
        if not on_tensorflow() or has_gpu():
            return super().inner_loop(sequences, initial_state, mask, training=training)
        import tensorflow as tf

        kernel, weights, biases = (ops.cast(one, sequences.dtype) for one in self.weights)

        def step(state: Tensor, frame: tuple[Tensor, Tensor]) -> Tensor:
            x_z, x_r, x_c = ops.split(frame[0], 3, axis=-1)
            h_z, h_r, h_c = ops.split(state @ weights + biases[1], 3, axis=-1)
            keep = ops.sigmoid(x_z + h_z)
            candidate = ops.tanh(x_c + ops.sigmoid(x_r + h_r) * h_c)
            return ops.where(frame[1], candidate + keep * (state - candidate), state)

        # Time comes first in the loop. Padding leaves the state alone, and its output is 0.
        frames, valid = ops.swapaxes(sequences, 0, 1), ops.transpose(mask)[..., None]
        if self.go_backwards:
            frames, valid = frames[::-1], valid[::-1]
        projected = ops.matmul(frames, kernel) + biases[0]
        # `ops.scan` fails in a graph whose number of frames is not fixed.
        states = tf.scan(step, (projected, valid), initial_state[0])
        return states[-1], ops.swapaxes(ops.where(valid, states, 0), 0, 1), [states[-1]]

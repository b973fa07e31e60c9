"""A network's parts as TensorFlow graphs, which spare each call the cost of Keras's Python."""

from collections.abc import Callable

import keras
import tensorflow as tf

from aac_helpers.arrays import Tensor
from aac_helpers.captioning.decoders import AttentionDecoder
from aac_helpers.captioning.network import CaptionNetwork


def encoder_graph(network: CaptionNetwork, values: int) -> Callable[..., Tensor]:
    """The encoder, for inputs with this many values a step."""
    return _graph(network.encoder, ((None, None, values), "float32"), ((None, None), "bool"))


def step_graph(network: CaptionNetwork) -> Callable[..., Tensor]:
    """The decoder, for one word at a time. Only `AttentionDecoder`'s state has a known shape."""
    decoder = network.decoder
    if type(decoder) is not AttentionDecoder:
        return decoder
    floats = decoder.compute_dtype
    token, state = ((None, 1, 1), "int32"), ((None, 1, decoder.width), floats)
    memory, valid = ((None, None, network.encoder.width), floats), ((None, None), "bool")
    return _graph(decoder, token, state, memory, valid)


def _graph(part: keras.Layer, *inputs: tuple[tuple[int | None, ...], str]) -> Callable[..., Tensor]:
    if keras.config.backend() != "tensorflow":
        return part
    signature = [tf.TensorSpec(*one) for one in inputs]
    return tf.function(part, input_signature=signature, autograph=False)

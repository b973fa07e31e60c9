"""TensorFlow's graphs, which spare each call the cost of Keras's Python, and its GPUs."""

from collections.abc import Callable
from typing import Any

import keras


def on_tensorflow() -> bool:
    return keras.config.backend() == "tensorflow"


def has_gpu() -> bool:
    """Whether Keras runs on TensorFlow, and that sees a GPU."""
    if not on_tensorflow():
        return False
    import tensorflow as tf

    return bool(tf.config.list_physical_devices("GPU"))


def as_graph(function: Callable[..., Any], *arguments: Any) -> Callable[..., Any]:
    """`function` as one graph. On another of Keras's backends it stays as it is.

    Each argument is described by a `keras.KerasTensor`, with None for each size that varies.
    """
    if not on_tensorflow():
        return function
    import tensorflow as tf

    signature = keras.tree.map_structure(lambda one: tf.TensorSpec(one.shape, one.dtype), arguments)
    return tf.function(function, input_signature=signature, autograph=False)

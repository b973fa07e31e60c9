"""The base class of our encoders and decoders."""

import keras


class Part(keras.Layer):
    """A layer made of other layers, which create their weights when they first see data."""

    def build(self, input_shape: object) -> None:
        """Do nothing. Without this method Keras traces `call` first, which takes seconds."""

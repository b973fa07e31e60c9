"""Keras layers that the captioners and the built-in tagger are made of."""

from aac_helpers.keras_startup import import_keras

import_keras()

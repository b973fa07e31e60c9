"""Importing Keras with safe settings, and without notices that a newcomer reads as errors."""

import gc
import importlib
import logging
import os
import sys
import warnings
from pathlib import Path
from types import ModuleType

from packaging.version import Version


def import_keras() -> ModuleType:
    """Import and return `keras`. A failure still raises; only the notices are hidden."""
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    # Otherwise TensorFlow takes all of a GPU's memory, and leaves none for PANNs or S-BERT.
    os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")
    # Keras 3.16 says this of every masked RNN. The RNN does use the mask, and our layers pass
    # masks on by hand.
    warnings.filterwarnings(
        "ignore", r".*\(of type (GRU|WideGru|LSTM|Bidirectional)\) was passed .* mask"
    )
    logging.getLogger("tensorflow").addFilter(_is_not_about_retracing)
    keras = sys.modules.get("keras") or _import_quietly()
    tensorflow = sys.modules.get("tensorflow")
    if tensorflow and Version(tensorflow.__version__) < Version("2.22"):
        # With AVX-512, a dense layer over (clips, 1, words, values) gives wrong numbers or
        # crashes: TensorFlow's issue 117700. The setting is read at the first product.
        os.environ.setdefault("ONEDNN_MAX_CPU_ISA", "AVX2")
    return keras


def _import_quietly() -> ModuleType:
    # TensorFlow writes its first notices straight to the process's error stream.
    error_stream, collecting = os.dup(2), gc.isenabled()
    gc.disable()  # the import makes no garbage, and looking for some takes a fifth of its time
    try:
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
            return importlib.import_module("keras")
    finally:
        os.dup2(error_stream, 2)
        os.close(error_stream)
        gc.freeze()  # nor need its objects ever be searched, which would slow each exit
        if collecting:
            gc.enable()


def _is_not_about_retracing(record: logging.LogRecord) -> bool:
    """Each new model builds its graph once. After five models, TensorFlow takes that for a bug."""
    return "tf.function retracing" not in record.getMessage()

"""The machine that lesson 09 runs on: its GPU, a disk that outlasts it, and a process to kill."""

import getpass
import inspect
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path

from aac_helpers.corpora.corpus import SPLITS, Corpus
from aac_helpers.events.panns import Panns
from aac_helpers.keras_startup import import_keras
from aac_helpers.profiles import Profile
from aac_helpers.store.cache import cache_folder
from aac_helpers.worker import stop_worker

# Scenes in each split. On a CPU, PANNs takes over ten times as long as the other taggers.
_SCENES, _SCENES_FOR_SLOW_PANNS, _QUICK_SCENES = (600, 102, 150), (150, 30, 45), (32, 6, 6)


def find_gpu() -> str | None:
    """The name of the GPU that Keras will use, or None."""
    import_keras()
    import tensorflow as tf

    for gpu in tf.config.list_physical_devices("GPU"):
        return tf.config.experimental.get_device_details(gpu).get("device_name", "GPU")
    return None


def on_colab() -> bool:
    return "google.colab" in sys.modules


def profile_for(gpu: str | None) -> str | None:
    """`full` on Colab with a GPU, unless `AAC_PROFILE` is set. Else None: `setup` chooses."""
    return "full" if gpu and on_colab() and not os.environ.get("AAC_PROFILE") else None


def corpus_for(profile: Profile, gpu: str | None) -> Corpus:
    """Clotho on `full`, and otherwise as many scenes as the tagger can hear in a few minutes."""
    if profile.name == "full":
        return profile.corpus
    slow = isinstance(profile.tagger, Panns) and not gpu
    counts = _QUICK_SCENES if profile.quick else _SCENES_FOR_SLOW_PANNS if slow else _SCENES
    return profile.scenes(train_scenes=counts[0]).first(**dict(zip(SPLITS, counts, strict=True)))


def lasting_folder(profile: Profile) -> Path:
    """For Clotho on Colab, a folder on Google Drive, which this mounts. Else one in the cache."""
    if profile.name == "full" and on_colab():
        from google.colab import drive

        mount_point = Path("drive").absolute()
        drive.mount(str(mount_point))
        return mount_point / "MyDrive" / "aac-training"
    if profile.quick:  # a test has to train, whatever an earlier test left
        return scratch_folder()
    shared = cache_folder().stat().st_mode & 0o022  # a lab's cache: each learner trains their own
    return cache_folder("aac-training", *([getpass.getuser()] if shared else []), profile.name)


def scratch_folder() -> Path:
    """A new, empty folder, which is deleted when Python ends."""
    return Path(tempfile.mkdtemp(dir=_scratch().name))


@cache
def _scratch() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory()


def in_new_process(function: Callable[[Path], object], folder: Path) -> subprocess.Popen[str]:
    """Start `function(folder)` in a new Python that has only `aac`. Read it from `stdout`."""
    stop_worker()  # a second TensorFlow needs its memory
    call = f"{function.__name__}({str(folder)!r})"
    program = f"import aac_helpers as aac\n{inspect.getsource(function)}\n{call}"
    command = [sys.executable, "-u", "-c", program]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)

"""Frame-level embeddings from any pretrained model, as a function or as `.npy` files."""

import shutil
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from threading import Lock

import numpy as np
from numpy.typing import ArrayLike

from aac_helpers.arrays import Floats
from aac_helpers.audio import SAMPLE_RATE
from aac_helpers.corpora.corpus import EMBEDDINGS, Clip, embeddings_beside
from aac_helpers.corpora.identity import text_hash
from aac_helpers.errors import AacError, list_some
from aac_helpers.inputs.base import Input
from aac_helpers.progress import map_in_threads
from aac_helpers.store.arrays import Arrays, read_npy, temporary_arrays

MAX_TRAINING_FRAMES = 10_000
STEPS_IN_A_USUAL_CLIP = 32  # at most: frames are pooled, so that the encoder's GRU stays quick

_LARGEST = 60_000  # what 16 bits hold, as on a GPU and in kept features
_TOLERANCE = 0.02  # for the rounding of another machine


class Embeddings:
    """A function from mono float32 samples at `sample_rate` to an array of (frames, width).

    Give it to `train` as `features`. A bare function will do if it takes audio at 44.1 kHz.

    >>> loudness = Embeddings(lambda audio: abs(audio).reshape(-1, 160), sample_rate=16_000)
    >>> loudness(np.zeros(16_000)).shape
    (100, 160)
    """

    def __init__(
        self, function: Callable[[Floats], ArrayLike], *, sample_rate: int = SAMPLE_RATE
    ) -> None:
        if not callable(function) or not sample_rate > 0:
            raise AacError("features must be a function of audio, at a sample rate above 0.")
        self.function, self.sample_rate = function, sample_rate
        self._one_at_a_time = Lock()  # few models are made for threads

    def __call__(self, audio: Floats) -> Floats:
        try:
            with self._one_at_a_time:
                frames = np.asarray(self.function(audio)).astype(np.float32, casting="same_kind")
        except Exception as error:
            cause = " ".join(f"{type(error).__name__}: {error}".split())
            raise AacError(
                f"The features function failed on {len(audio) / self.sample_rate:.1f} s of audio "
                f"at {self.sample_rate} Hz ({cause})."
            ) from error
        return _checked(frames, "The features function's result")

    @cached_property
    def answer(self) -> Floats:
        """What it makes of a test sound: four seconds of a rising tone in noise."""
        time = np.arange(4 * self.sample_rate) / self.sample_rate
        noise = np.random.RandomState(0).uniform(-0.1, 0.1, len(time))
        sound = (0.4 * np.sin(2000 * time**2) + noise).astype(np.float32)
        if not _alike(answer := self(sound.copy()), self(sound)):
            raise AacError(
                "The features function gives other values each time. Switch off its dropout, "
                "as PyTorch's model.eval() does."
            )
        return answer

    @property
    def fingerprint(self) -> str:
        """Some values of its `answer`. Unlike a hash, they can be compared roughly."""
        values = self.answer.ravel()[np.linspace(0, self.answer.size - 1, 61).astype(int)]
        return values.astype("<f2").tobytes().hex()


type Features = Embeddings | Callable[[Floats], ArrayLike] | None


@dataclass(frozen=True, kw_only=True)
class EmbeddingSettings:
    """The embeddings that a model learnt from. Those from files have no `fingerprint`."""

    width: int = 0
    frames_per_step: int = 0
    sample_rate: int = SAMPLE_RATE
    fingerprint: str = ""


class EmbeddingInput(Input):
    """With a function, it embeds audio. Without one, it reads each recording's `.npy` file."""

    kind, title, takes = "embeddings", "embeddings", "features"
    suffixes = Input.suffixes | {EMBEDDINGS}
    settings: EmbeddingSettings

    def __init__(self, settings: EmbeddingSettings, function: Embeddings | None = None) -> None:
        self.settings, self.function = settings, function

    @classmethod
    def new(cls, pretrained: Features) -> "EmbeddingInput":
        return cls(EmbeddingSettings()).using(pretrained)

    def using(self, pretrained: Features) -> "EmbeddingInput":
        if pretrained is None:
            return self
        if not isinstance(pretrained, Embeddings):
            pretrained = Embeddings(pretrained, sample_rate=self.settings.sample_rate)
        width, recorded = pretrained.answer.shape[1], self.settings.fingerprint
        changed = EmbeddingInput(self.settings, pretrained)
        if self.settings.width not in (0, width) or (
            recorded and not changed.has_fingerprint(recorded)
        ):
            raise AacError(
                f"This model learnt from other embeddings, {self.settings.width} values wide, "
                f"than this function's, which are {width} wide. Give it the same function."
            )
        return changed

    @property
    def name(self) -> str:
        return f"embeddings-{text_hash((self.sample_rate, self.fingerprint))[:8]}"

    @property
    def sample_rate(self) -> int:
        return (self.function or self.settings).sample_rate

    @property
    def fingerprint(self) -> str:
        return (self.function or self.settings).fingerprint

    def has_fingerprint(self, recorded: str) -> bool:
        pair = (np.frombuffer(bytes.fromhex(one), "<f2") for one in (recorded, self.fingerprint))
        return _alike(*pair)

    def of_audio(self, audio: Floats) -> Floats:
        if not self.function:
            raise AacError(
                "To hear audio, this model needs the function that makes its embeddings. Give "
                "it as load_captioner(..., features=), or in the file of --code."
            )
        return _checked(
            self.function(audio), "The function's result", self.function.answer.shape[1]
        )

    def files_for(self, clips: Sequence[Clip]) -> list[Clip]:
        # A file that only lies beside a recording need not be from the function that it learnt.
        if self.fingerprint and any(clip.has_audio for clip in clips):
            return []
        files = [replace(clip, source=_file_of(clip)) for clip in clips]
        by_recording = {one.source: file.source for one, file in zip(clips, files, strict=True)}
        uses = Counter(file for path, file in by_recording.items() if path != file)
        if shared := [str(path) for path, count in uses.items() if count > 1]:
            raise AacError(
                f"Several recordings would share {list_some(shared)}. Give each file its "
                "recording's whole name, as in dog.wav.npy."
            )
        return files

    def fitted_to(self, clips: Sequence[Clip]) -> "EmbeddingInput":
        frames, widths = np.transpose([one.shape for one in self.of_clips(clips)])
        pooled = self.settings.frames_per_step or np.ceil(np.median(frames) / STEPS_IN_A_USUAL_CLIP)
        settings = EmbeddingSettings(
            width=int(widths[0]),
            frames_per_step=int(pooled),
            sample_rate=self.sample_rate,
            fingerprint=self.fingerprint,
        )
        return EmbeddingInput(settings, self.function)

    @property
    def encoder_options(self) -> dict[str, int]:
        return {"frames_per_step": self.settings.frames_per_step}

    @property
    def limit(self) -> tuple[float, str]:
        return MAX_TRAINING_FRAMES, f"{MAX_TRAINING_FRAMES:,} frames"

    def _computed(self, clips: Sequence[Clip]) -> Sequence[Floats]:
        if files := [one.source for one in self.files_for(clips) if isinstance(one.source, Path)]:
            width = self.settings.width or _read(files[0]).shape[1]
            map_in_threads(lambda path: len(_read(path, width)), files, "Checking")
            return Arrays(files, _read)
        # A function can be edited and still give the same `answer`, so one entry is tested too.
        cached = super()._computed(clips)
        longest = int(np.argmax([len(one) for one in cached]))
        if _alike(cached[longest], self._of_clip(clips[longest])):
            return cached
        shutil.rmtree(self._cache(), ignore_errors=True)
        return temporary_arrays(self._of_clip, clips, "Embeddings")


def _file_of(clip: Clip) -> Path:
    if not isinstance(path := clip.source, Path):
        raise AacError("These clips are not files, so their embeddings need a features function.")
    if not clip.has_audio:
        return path
    names = embeddings_beside(path)
    if not (found := [one for one in names if one.exists()]):
        raise AacError(
            f"{path}: has no {names[1].name} beside it. Save its embeddings there, or give their "
            "function as features=, or in the file of --code."
        )
    return found[0]


def _read(path: Path, width: int = 0) -> Floats:
    return _checked(read_npy(path), str(path), width)


def _checked(frames: Floats, what: str, width: int = 0) -> Floats:
    """One vector for a whole clip counts as one frame, and a batch of one clip as that clip."""
    shape = frames.shape
    frames = frames[None] if frames.ndim == 1 else frames
    frames = frames[0] if frames.ndim == 3 and len(frames) == 1 else frames
    if frames.ndim != 2 or not frames.size or width not in (0, frames.shape[1]):
        raise AacError(
            f"{what} has the shape {shape}, not (frames, {width or 'width'}). Time must come "
            "first, and every clip must have the same width."
        )
    if not np.abs(frames).max() < _LARGEST:
        raise AacError(f"{what} has NaN, or values beyond ±{_LARGEST:,}. Scale them down.")
    return frames


def _alike(one: Floats, other: Floats) -> bool:
    one, other = one.astype(float), other.astype(float)
    return one.shape == other.shape and bool(
        np.linalg.norm(one - other) <= _TOLERANCE * np.linalg.norm(one)
    )

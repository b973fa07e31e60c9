"""A captioner: a network, its vocabulary, and the input that it reads."""

import os
from collections.abc import Sequence
from typing import Any

import numpy as np
from keras import ops
from numpy.typing import ArrayLike

from aac_helpers.arrays import Floats, Ints, Tensor
from aac_helpers.audio import SAMPLE_RATE
from aac_helpers.audio.features import DEFAULT_SETTINGS
from aac_helpers.audio.reading import mono_at
from aac_helpers.captioning.batches import batches_within, pad_inputs
from aac_helpers.captioning.decoding.consensus import votes
from aac_helpers.captioning.decoding.search import generate
from aac_helpers.captioning.decoding.settings import Candidate, Decoding
from aac_helpers.captioning.decoding.stepper import Stepper
from aac_helpers.captioning.network import Architecture, CaptionNetwork
from aac_helpers.captioning.provenance import LearntFrom
from aac_helpers.corpora.caption_cells import MAX_CAPTION_WORDS
from aac_helpers.corpora.corpus import Clip
from aac_helpers.errors import AacError
from aac_helpers.events.loading import TaggerChoice
from aac_helpers.events.tagger import Tagger, Tags
from aac_helpers.inputs.kinds import as_input
from aac_helpers.metrics.cider import DocumentFrequencies
from aac_helpers.store.paths import as_path
from aac_helpers.text.scripts import is_unspaced
from aac_helpers.text.vocabulary import SOS, Vocabulary

_CANDIDATES_PER_BATCH = 1024
_STEPS_PER_BATCH = 16_384  # input steps, padding included; it bounds the memory in use


class Captioner:
    """Writes captions. Get one from `train` or `load_captioner`; a new one has random weights.

    `frequencies` are those of the training captions' n-grams, for consensus reranking. `features`
    are the settings of its `input`, which turns audio into what the network reads.
    """

    def __init__(
        self,
        architecture: Architecture,
        vocabulary: Vocabulary,
        frequencies: DocumentFrequencies,
        features: Any = DEFAULT_SETTINGS,
    ) -> None:
        self.architecture = architecture
        self.vocabulary = vocabulary
        self.frequencies = frequencies
        self.input = as_input(features)
        self.history: dict[str, list[float]] = {}
        self.learnt_from = LearntFrom()
        self.clips_heard = 0  # by a `Describer`, which passes them one at a time
        self.network = CaptionNetwork(architecture, len(vocabulary))
        # Keras creates a layer's weights when it first sees data.
        inputs, valid = self._pad([np.zeros((1, self.features.width), np.float32)])
        self.network(inputs, valid, ops.full((1, 1, 1), SOS, "int32"))
        # Made here, so that copies share them. Each is built when it is first called.
        self._encoder_graph = self.network.encoder_graph(self.features.width)
        self._step_graph = self.network.step_graph()

    @property
    def features(self) -> Any:
        """The settings of its input, such as `LogMelSettings`."""
        return self.input.settings

    def caption(
        self,
        audio: str | os.PathLike[str] | ArrayLike,
        *,
        sample_rate: int = SAMPLE_RATE,
        decoding: Decoding | None = None,
    ) -> str:
        """Caption one file, or an array of samples at `sample_rate`."""
        clips = [Clip("", (), as_path(audio))] if isinstance(audio, str | os.PathLike) else []
        if files := self.input.files_for(clips):
            return self.caption_clips(files, decoding)[0]
        samples = mono_at(audio, sample_rate, self.input.sample_rate)
        return self.caption_inputs([self.input.of_audio(samples)], decoding)[0]

    def caption_clips(self, clips: Sequence[Clip], decoding: Decoding | None = None) -> list[str]:
        """Caption clips of a corpus, from their audio alone."""
        return self.caption_inputs(self.inputs(clips), decoding)

    def caption_tags(
        self, clips: Sequence[Tags], decoding: Decoding | None = None, *, style: str = "detailed"
    ) -> list[str]:
        """Caption what a tagger heard. Only the ready captioner has more than one style."""
        return self.caption_inputs([self.input.of_tags(one, style) for one in clips], decoding)

    def inputs(self, clips: Sequence[Clip]) -> Sequence[Floats]:
        """What the encoder reads of each clip, as (steps, values) arrays that stay on disk."""
        return self.input.of_clips(clips)

    @property
    def tagger(self) -> Tagger | None:
        """The tagger in front of a model that reads events."""
        return self.input.tagger

    def use_tagger(self, tagger: TaggerChoice) -> Tagger | None:
        """Choose the tagger, as for `load_tagger`.

        With None, a model finds the one that it learnt from. One that reads a tagger's embeddings
        refuses any other.
        """
        self.input = self.input.using(self.architecture.pretrained(tagger))
        return self.tagger

    @property
    def default_decoding(self) -> Decoding:
        """`Decoding()`, with room for longer captions in a script whose words are characters."""
        by_character = any(map(is_unspaced, self.vocabulary.tokens))
        return Decoding(max_words=MAX_CAPTION_WORDS) if by_character else Decoding()

    def caption_inputs(
        self, inputs: Sequence[Floats], decoding: Decoding | None = None
    ) -> list[str]:
        """Caption features that are already computed: one (steps, values) array per clip."""
        decoding = decoding or self.default_decoding
        return [
            some[votes(some, self.frequencies).argmax() if decoding.consensus else 0].caption
            for some in self.candidates(inputs, decoding)
        ]

    def candidates(self, inputs: Sequence[Floats], decoding: Decoding) -> list[list[Candidate]]:
        """All of each clip's beams or samples, likeliest first."""
        found: list[list[Candidate]] = []
        clips = max(1, _CANDIDATES_PER_BATCH // decoding.candidates)
        # A graph takes a second to build, and then runs long recurrent loops many times faster.
        many_steps = max(len(inputs), self.clips_heard) >= 2 * self.network.encoder.stride
        worth_it = many_steps and self.input.has_frames
        encode = self._encoder_graph if worth_it else self.network.encoder
        for batch in batches_within(inputs, _STEPS_PER_BATCH, clips):
            memory, valid = encode(*self._pad(batch))
            stepper = Stepper(
                self.network.decoder, memory, valid, self.vocabulary, decoding, self._step_graph
            )
            found += generate(stepper, first_clip=len(found))
        return found

    def attention(self, inputs: Floats, caption: str) -> Floats:
        """Where the decoder looks as it writes each word: (words, memory steps), rows sum to 1."""
        tokens: Ints = self.vocabulary.encode_all([caption])[None, :, :-2]
        outputs = self.network(*self._pad([inputs]), ops.convert_to_tensor(tokens))
        if outputs["attention"] is None:
            raise AacError(f"This model's decoder ({self.architecture.decoder}) has no attention.")
        return np.asarray(ops.convert_to_numpy(outputs["attention"][0, 0]))

    def _pad(self, inputs: Sequence[Floats]) -> tuple[Tensor, Tensor]:
        padded, valid = pad_inputs(inputs, self.network.encoder.stride)
        return ops.convert_to_tensor(padded), ops.convert_to_tensor(valid)

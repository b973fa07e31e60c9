"""Putting an encoder and a decoder together, from their names and options.

The pattern is that of Sutskever et al. (2014), "Sequence to sequence learning with neural
networks".
"""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field, replace
from inspect import signature
from typing import Any

import keras
from keras import KerasTensor, ops

from aac_helpers.arrays import Tensor
from aac_helpers.captioning import decoders, encoders, parallel_decoders, pretrained_encoders
from aac_helpers.errors import AacError, check_choice
from aac_helpers.events.loading import TaggerChoice, is_loaded
from aac_helpers.inputs.base import Input
from aac_helpers.inputs.embeddings import Features
from aac_helpers.inputs.kinds import INPUTS
from aac_helpers.layers.convolutions import ConvEncoder
from aac_helpers.layers.graphs import as_graph
from aac_helpers.layers.part import Part

#: Encoders by name. A saved model names its parts, so these names are part of the file format.
#: To plug in one of your own, add it from your own code: `ENCODERS["mine"] = MyEncoder`.
ENCODERS: dict[str, Callable[..., Any]] = {
    "conv": ConvEncoder,
    "conv-gru": encoders.ConvGruEncoder,
    "recurrent": encoders.RecurrentEncoder,
    "summary": encoders.SummaryEncoder,
    "tags": pretrained_encoders.TagEncoder,
    "labels": pretrained_encoders.LabelEncoder,
    "embeddings": pretrained_encoders.EmbeddingEncoder,
}
#: Decoders by name, as for `ENCODERS`.
DECODERS: dict[str, Callable[..., Any]] = {
    "blind": decoders.BlindDecoder,
    "recurrent": decoders.RecurrentDecoder,
    "attention-gru": decoders.AttentionDecoder,
    "transformer": parallel_decoders.transformer_decoder,
    "convolution": parallel_decoders.convolution_decoder,
}


@dataclass(frozen=True)
class Architecture:
    """Which encoder and decoder to build, and the keyword arguments of each.

    word_vectors: what the decoder's table of words starts from: `one-hot` (random rows, which is
        the same as a dense layer over one-hot words), `word2vec` or `sbert`.
    sentence_weight: how hard training pulls the clip's summary towards its captions' S-BERT vector.
    reads: what an encoder of your own is given: `log-mel`, `tags` or `embeddings`. An encoder with
        a `reads` attribute, as all of ours have, decides that itself.
    """

    encoder: str
    encoder_options: dict[str, Any]
    decoder: str
    decoder_options: dict[str, Any]
    word_vectors: str = "one-hot"
    sentence_weight: float = 0.0
    reads: str = field(default="log-mel", repr=False)

    def __post_init__(self) -> None:
        check_choice("kind of word vectors", self.word_vectors, ("one-hot", "word2vec", "sbert"))
        for name, parts, table in (
            (self.encoder, ENCODERS, "ENCODERS"),
            (self.decoder, DECODERS, "DECODERS"),
        ):
            if not isinstance(name, str) or name not in parts:
                raise AacError(
                    f"{name!r} is not in aac_helpers.{table} ({', '.join(parts)}). Add a part of "
                    f'your own by name first, as in {table}["mine"] = MyClass. A command takes '
                    "that from the file of --code."
                )
        object.__setattr__(self, "reads", getattr(ENCODERS[self.encoder], "reads", self.reads))
        check_choice("kind of input", self.reads, INPUTS)

    def pretrained(self, tagger: TaggerChoice, features: Features = None) -> Any:
        """The one of the two that its input takes. The other must not be given.

        Our log-Mel encoders let a loaded tagger pass, so that one call can serve any preset.
        """
        if is_loaded(tagger) and getattr(ENCODERS[self.encoder], "reads", "") == "log-mel":
            tagger = None
        return INPUTS[self.reads].choose(tagger=tagger, features=features)

    def told_of(self, model_input: Input) -> "Architecture":
        """A copy whose encoder has the facts about its input that it asks for."""
        arguments = signature(ENCODERS[self.encoder]).parameters
        facts = {n: fact for n, fact in model_input.encoder_options.items() if n in arguments}
        return replace(self, encoder_options=facts | self.encoder_options)

    def as_saved(self) -> dict[str, Any]:
        """Its fields, less `reads`, which a saved model has with its input's settings."""
        return {name: value for name, value in asdict(self).items() if name != "reads"}

    def with_options(
        self, *, encoder: Mapping[str, Any] | None = None, decoder: Mapping[str, Any] | None = None
    ) -> "Architecture":
        """A copy with some options changed, such as `encoder={"units": 32}`."""
        return replace(
            self,
            encoder_options={**self.encoder_options, **(encoder or {})},
            decoder_options={**self.decoder_options, **(decoder or {})},
        )


class CaptionNetwork(Part, keras.Model):
    """An encoder feeding a decoder."""

    def __init__(self, architecture: Architecture, vocabulary_size: int) -> None:
        super().__init__()
        self.encoder = ENCODERS[architecture.encoder](**architecture.encoder_options)
        self.decoder = DECODERS[architecture.decoder](
            vocabulary_size, self.encoder.width, **architecture.decoder_options
        )

    def call(
        self, inputs: Tensor, valid: Tensor, tokens: Tensor, training: bool = False
    ) -> dict[str, Tensor]:
        """Teacher forcing: score the next word at every position of captions that are given."""
        memory, valid = self.encoder(inputs, valid, training=training)
        state = self.decoder.start(memory, valid, ops.shape(tokens)[1])
        logits, _, attention = self.decoder(tokens, state, memory, valid, training=training)
        return {"logits": logits, "attention": attention, "memory": memory, "valid": valid}

    def encoder_graph(self, values: int) -> Callable[..., Tensor]:
        """The encoder, quicker, for inputs with this many values a step."""
        inputs, valid = KerasTensor((None, None, values)), KerasTensor((None, None), "bool")
        return as_graph(self.encoder, inputs, valid)

    def step_graph(self) -> Callable[..., Tensor]:
        """The decoder, for one word at a time. Only `AttentionDecoder`'s state has a known size."""
        if type(self.decoder) is not decoders.AttentionDecoder:
            return self.decoder
        token = KerasTensor((None, 1, 1), "int32")
        state = KerasTensor((None, 1, self.decoder.width), self.decoder.compute_dtype)
        memory = KerasTensor((None, None, self.encoder.width), self.decoder.compute_dtype)
        return as_graph(self.decoder, token, state, memory, KerasTensor((None, None), "bool"))

"""Presets: named pairs of an encoder and a decoder, with their sizes."""

from aac_helpers.captioning.network import Architecture
from aac_helpers.corpora.corpus import Corpus
from aac_helpers.errors import check_choice
from aac_helpers.inputs.embeddings import Features
from aac_helpers.text.sbert import SIZE

_THREE_GRUS = {"units": 256, "depth": 3, "stride": 1, "dropout": 0.1}
_CONVOLUTIONS = {"width": 128, "channels": [16, 32, 64, 96], "pools": [4, 2, 2, 1]}
_TWO_LAYERS = {"units": 64, "depth": 2, "stride": 16, "dropout": 0.1}
_WRITING = {"width": 128, "word_size": 64, "dropout": 0.1}
_GRU, _LSTM = {"cell": "gru"}, {"cell": "lstm"}

#: Each preset's `Architecture`, by name.
PRESETS = {
    "baseline": Architecture(
        "summary", _THREE_GRUS, "blind", {"width": 256, "steps": 22, "dropout": 0.1}
    ),
    "sbert": Architecture(
        "summary",
        _THREE_GRUS | {"sentence_size": SIZE},
        "recurrent",
        _GRU | _WRITING | {"width": 256},
        sentence_weight=5.0,
    ),
    "attention": Architecture(
        "conv-gru", _CONVOLUTIONS | {"dropout": 0.1}, "attention-gru", _WRITING
    ),
    "events": Architecture(
        "tags",
        {"threshold": 0.02, "width": 256, "dropout": 0.3},  # `train` adds the tagger's `classes`
        "attention-gru",
        {"width": 256, "word_size": 128, "dropout": 0.3},
        word_vectors="word2vec",
    ),
    "embeddings": Architecture(
        "embeddings",
        {"width": 256, "dropout": 0.3},  # `train` adds `frames_per_step`
        "attention-gru",
        {"width": 256, "word_size": 128, "dropout": 0.3},
        word_vectors="word2vec",
    ),
    "cnn-rnn": Architecture("conv", _CONVOLUTIONS, "recurrent", _GRU | _WRITING),
    "lstm-rnn": Architecture("recurrent", _LSTM | _TWO_LAYERS, "recurrent", _GRU | _WRITING),
    "cnn-lstm": Architecture("conv", _CONVOLUTIONS, "recurrent", _LSTM | _WRITING),
    "rnn-transformer": Architecture(
        "recurrent",
        _GRU | _TWO_LAYERS,
        "transformer",
        {"width": 96, "depth": 2, "heads": 4, "dropout": 0.1},
    ),
    "rnn-cnn": Architecture(
        "recurrent", _GRU | _TWO_LAYERS, "convolution", {"width": 96, "depth": 3, "dropout": 0.1}
    ),
}


def architecture_of(
    preset: str | Architecture | None, features: Features = None, corpus: Corpus | None = None
) -> Architecture:
    """A preset by its name. An `Architecture` is returned as it is.

    The default is `attention`, or `embeddings` if there are `features` or `corpus` has no audio.
    """
    if isinstance(preset, Architecture):
        return preset
    if preset is None:
        has_audio = corpus is None or all(clip.has_audio for clip in corpus.train)
        preset = "attention" if has_audio and features is None else "embeddings"
    check_choice("preset", preset, PRESETS)
    return PRESETS[preset]

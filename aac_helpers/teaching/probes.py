"""Looking inside a trained model. Lessons 08 and 10 show this code, and explain it."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

import aac_helpers as aac
from aac_helpers.arrays import Floats, Tensor
from aac_helpers.text.vocabulary import EOS, PAD, SOS, UNK

Words = tuple[str, ...]


def attention_maps(
    model: "aac.Captioner", clips: Sequence[aac.Clip], captions: Sequence[str]
) -> list[Floats]:
    """`model.attention` for many clips in one batch, which is far quicker than one at a time."""
    tokens = model.vocabulary.encode_all(captions)[:, None]  # one caption for each clip
    inputs, valid = aac.pad_inputs(list(model.inputs(clips)), model.network.encoder.stride)
    outputs = model.network(inputs, valid, tokens)
    maps, real = np.asarray(outputs["attention"])[:, 0], np.asarray(outputs["valid"])
    return [one[:, steps] for one, steps in zip(maps, real, strict=True)]


def summaries(model: "aac.Captioner", clips: Sequence[aac.Clip]) -> Floats:
    """The one vector that a summary encoder makes of each clip's audio, scaled to length 1."""
    padded = aac.pad_inputs(list(model.inputs(clips)), model.network.encoder.stride)
    vectors = np.asarray(model.network.encoder(*padded)[0])[:, 0]
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))


def inputs_for(writer: "aac.CaptionWriter", labels: Sequence[str]) -> Floats:
    """The model's input for labels that are all certain and in no order, in the brief style."""
    return writer.settings.from_labels(labels, "brief")


def next_word_function(
    writer: "aac.CaptionWriter", labels: Sequence[str]
) -> Callable[[Words], Floats]:
    """A function from the words so far to each token's probability of coming next.

    As in the package's decoding, `<pad>`, `<sos>`, `<unk>` and an empty caption get 0, and the
    rest are not scaled up. Each beginning costs one step of the decoder, the first time only.
    """
    ops, network = aac.import_keras().ops, writer.captioner.network
    ids = writer.captioner.vocabulary.ids
    inputs = ops.convert_to_tensor(inputs_for(writer, labels)[None])
    memory, valid = network.encoder(inputs, ops.ones(inputs.shape[:2], "bool"))

    @cache
    def step(words: Words) -> tuple[Floats, Tensor]:
        state = step(words[:-1])[1] if words else network.decoder.start(memory, valid, 1)
        token = ops.full((1, 1, 1), ids.get(words[-1], UNK) if words else SOS, "int32")
        logits, state, _ = network.decoder(token, state, memory, valid)
        probabilities = np.array(ops.convert_to_numpy(ops.softmax(logits[0, 0, 0])), float)
        probabilities[[PAD, SOS, UNK] if words else [PAD, SOS, UNK, EOS]] = 0
        return probabilities, ops.stop_gradient(state)

    return lambda words: step(tuple(words))[0].copy()

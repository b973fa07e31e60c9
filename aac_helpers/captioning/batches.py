"""Putting clips of different lengths into one array."""

import math
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from aac_helpers.arrays import Bools, Floats, Ints
from aac_helpers.text.vocabulary import EOS, SOS


def pad_inputs(inputs: Sequence[Floats], multiple: int) -> tuple[Floats, Bools]:
    """Stack (steps, values) arrays, zero-padded on the right, with a mask of the real steps.

    The length is rounded up to a `multiple` of the encoder's stride, so that its convolutions fall
    on the same frames whatever else is in the batch.
    """
    lengths = np.array([len(one) for one in inputs])
    steps = max(2, math.ceil(lengths.max() / multiple)) * multiple
    padded = np.zeros((len(inputs), steps, inputs[0].shape[1]), np.float32)
    for row, one in zip(padded, inputs, strict=True):
        row[: len(one)] = one
    return padded, np.arange(steps) < lengths[:, None]


def pad_captions(captions: Sequence[Ints]) -> Ints:
    """Stack each clip's (captions, words) array. Missing captions and words become padding."""
    tokens = np.zeros((len(captions), *np.max([one.shape for one in captions], axis=0)), np.int32)
    for row, one in zip(tokens, captions, strict=True):
        row[: one.shape[0], : one.shape[1]] = one
    return tokens


def pad_on_the_left(tokens: Ints, steps: int) -> Ints:
    """Make each (captions, words) row end at `steps` tokens after its first, by adding `<sos>`."""
    padded = np.full((len(tokens), steps + 1), SOS, np.int32)
    for target, row in zip(padded, tokens, strict=True):
        kept = [*row[row > EOS][: steps - 1], EOS]
        target[-len(kept) :] = kept
    return padded


def batches_by_length(lengths: Ints, size: int, rng: np.random.Generator) -> list[Ints]:
    """Shuffle clips into batches of similar length, so that little time goes on padding."""
    order = np.argsort(lengths * rng.uniform(0.95, 1.05, len(lengths)))
    batches = [order[start : start + size] for start in range(0, len(order), size)]
    return [batches[number] for number in rng.permutation(len(batches))]


def batches_within(inputs: Iterable[Floats], steps: int, clips: int) -> Iterator[list[Floats]]:
    """Batch inputs in their order, with at most `clips` clips and `steps` padded steps each."""
    batch: list[Floats] = []
    for one in inputs:
        longest = max(map(len, [one, *batch]))
        if batch and (len(batch) == clips or longest * (len(batch) + 1) > steps):
            yield batch
            batch = []
        batch.append(one)
    if batch:
        yield batch

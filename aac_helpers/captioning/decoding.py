"""Choosing words, for a whole batch of clips at once: by beam search or by sampling."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from keras import ops

from aac_helpers.arrays import Floats, Ints, Tensor
from aac_helpers.captioning.word_rules import WordRules
from aac_helpers.errors import AacError, check_choice
from aac_helpers.text.vocabulary import EOS, PAD, SOS, Vocabulary

MAX_CANDIDATES = 256

_ROUND_SIZE = 32


@dataclass(frozen=True, kw_only=True)
class Decoding:
    """How a caption is chosen. The default is a beam search of width 3.

    method: `beam` keeps the likeliest captions at each step; `sample` draws words at random.
    candidates: how many beams or samples. One beam is greedy decoding.
    temperature: for sampling. Below 1 favours likely words, and above 1 unlikely ones.
    top_k, top_p: sample among the `top_k` likeliest words (0 is all), and among the fewest whose
        probabilities add up to `top_p`.
    length_penalty: candidates are ranked by log-probability / length ** length_penalty.
    consensus: choose the candidate that agrees best with the others, not the likeliest.
    no_repeat: no run of this many words comes twice, nor a word twice in a row. 0 allows both.
    repeat_content: whether a content word may come twice, in any form.
    grammar: no caption ends on a word such as "the" or "with", or mixes up "a" and "an".
    """

    method: str = "beam"
    candidates: int = 3
    temperature: float = 1.0
    top_k: int = 0
    top_p: float = 1.0
    seed: int = 0
    length_penalty: float = 0.5
    consensus: bool = False
    no_repeat: int = 3
    repeat_content: bool = True
    grammar: bool = True
    min_words: int = 1
    max_words: int = 30

    def __post_init__(self) -> None:
        check_choice("decoding method", self.method, ("beam", "sample"))
        requirements = {
            f"1 <= candidates <= {MAX_CANDIDATES}": 1 <= self.candidates <= MAX_CANDIDATES,
            "temperature > 0": self.temperature > 0,
            "0 < top_p <= 1": 0 < self.top_p <= 1,
            "top_k, no_repeat and seed >= 0": min(self.top_k, self.no_repeat, self.seed) >= 0,
            "1 <= min_words <= max_words <= 200": 1 <= self.min_words <= self.max_words <= 200,
            'method="sample" for temperature, top_k or top_p': self.method == "sample"
            or (self.temperature, self.top_k, self.top_p) == (1, 0, 1),
        }
        if unmet := [rule for rule, met in requirements.items() if not met]:
            raise AacError(f"Decoding needs {', and '.join(unmet)}.")


@dataclass(frozen=True)
class Candidate:
    """A caption, its log-probability, and whether the model ended it before `max_words`."""

    caption: str
    log_probability: float
    finished: bool


def generate(
    decoder: Any,
    memory: Tensor,
    valid: Tensor,
    vocabulary: Vocabulary,
    decoding: Decoding,
    first_clip: int = 0,
    run_step: Callable[..., Any] | None = None,
) -> list[list[Candidate]]:
    """Each clip's candidates, best first.

    `first_clip` numbers the clips, for random draws. `run_step` is a faster way to call `decoder`.
    """
    clips, count = len(memory), decoding.candidates
    if fixed_steps := getattr(decoder, "fixed_steps", 0):
        decoding = replace(decoding, min_words=1, max_words=fixed_steps - 1)
    rules = WordRules(vocabulary, decoding, pads_on_the_left=bool(fixed_steps))
    each_clip = np.arange(clips)[:, None]
    draws = _draws(first_clip, clips, decoding)
    tokens: Ints = np.full((clips, count, 1), SOS, np.int32)
    totals: Floats = np.zeros((clips, count), np.float32)
    if decoding.method == "beam":
        totals[:, 1:] = -np.inf  # all beams begin alike, so only one may grow
    growing = np.isfinite(totals)
    states = ops.convert_to_numpy(decoder.start(memory, valid, 1))
    state_row = np.repeat(each_clip, count, axis=1)

    while growing.any() and (step := tokens.shape[-1] - 1) <= decoding.max_words:
        # The model sees each distinct unfinished beginning once. Samples share many.
        beginnings = (state_row * len(vocabulary) + tokens[..., -1])[growing]
        _, first, same_as = np.unique(beginnings, return_index=True, return_inverse=True)
        if len(first) > _ROUND_SIZE:  # TensorFlow compiles its products anew for every size
            first = np.resize(first, math.ceil(len(first) / _ROUND_SIZE) * _ROUND_SIZE)
        clip, candidate = (place[first] for place in np.nonzero(growing))
        logits, states, _ = (run_step or decoder)(
            ops.convert_to_tensor(tokens[clip, candidate, None, -1:]),
            ops.convert_to_tensor(states[state_row[clip, candidate]]),
            ops.take(memory, clip, axis=0),
            ops.take(valid, clip, axis=0),
        )
        states = ops.convert_to_numpy(states)
        next_word = ops.convert_to_numpy(ops.log_softmax(logits[:, 0, 0]))
        rules.forbid(next_word, tokens[clip, candidate])
        words, log_p = _shortlists(next_word, decoding)
        state_row[:] = -1  # the last shortlist, which is for ended captions
        state_row[growing] = same_as

        if decoding.method == "beam":
            longer = (totals[..., None] + log_p[state_row]).reshape(clips, -1)
            best = np.argpartition(longer, -count, axis=1)[:, -count:]
            parent, choice = np.divmod(best, log_p.shape[1])
            tokens, totals = tokens[each_clip, parent], totals[each_clip, parent]
            state_row = state_row[each_clip, parent]
        else:
            choice = _sample(log_p, state_row, draws[:, step], decoding)
        word = words[state_row, choice]
        totals = totals + log_p[state_row, choice]
        tokens = np.dstack([tokens, word])
        growing = (word != EOS) & (word != PAD) & np.isfinite(totals)

    return [_ranked(*one, vocabulary, decoding) for one in zip(tokens, totals, strict=True)]


def _shortlists(next_word: Floats, decoding: Decoding) -> tuple[Ints, Floats]:
    """The words that each beginning may go on with, and their log-probabilities.

    One more row is for captions that have ended: they stay in the race, adding padding for free.
    """
    size = next_word.shape[1]
    kept = decoding.candidates if decoding.method == "beam" else decoding.top_k
    if kept or decoding.top_p < 1:
        log_p, words = map(ops.convert_to_numpy, ops.top_k(next_word, min(kept or size, size)))
    else:
        log_p, words = next_word, np.broadcast_to(np.arange(size, dtype=np.int32), next_word.shape)
    only_padding = np.where(np.arange(words.shape[1]) == 0, 0, -np.inf).astype(np.float32)
    return np.vstack([words, np.full_like(words[0], PAD)]), np.vstack([log_p, only_padding])


def _sample(log_p: Floats, rows: Ints, draws: Floats, decoding: Decoding) -> Ints:
    """Lay each row's probabilities end to end, and find the place where each draw lands."""
    # A caption with no word left to it is dropped later; the floor only keeps NaN out.
    peak = np.maximum(log_p.max(axis=1, keepdims=True), -1e30)
    reach = np.cumsum(np.exp((log_p - peak) / decoding.temperature), axis=1)
    nucleus_ends = (reach < decoding.top_p * reach[:, -1:]).sum(axis=1)
    targets = draws * reach[rows, nucleus_ends[rows]]
    return np.asarray((reach[rows] < targets[..., None]).sum(axis=-1))


def _draws(first_clip: int, clips: int, decoding: Decoding) -> Floats:
    """Random numbers in (0, 1], of shape (clips, steps, candidates)."""
    shape = (decoding.max_words + 1, decoding.candidates)
    if decoding.consensus:
        # One best caption is wanted, not variety. Evenly spaced draws represent the model better,
        # and sharing them keeps a clip's caption independent of its place in the list.
        even = np.broadcast_to((np.arange(shape[1], dtype=np.float32) + 0.5) / shape[1], shape)
        shuffled = np.random.default_rng(decoding.seed).permuted(even, axis=1)
        return np.broadcast_to(shuffled, (clips, *shape))
    seeds = ([decoding.seed, number] for number in range(first_clip, first_clip + clips))
    return np.stack([1 - np.random.default_rng(seed).random(shape, np.float32) for seed in seeds])


def _ranked(
    tokens: Ints, totals: Floats, vocabulary: Vocabulary, decoding: Decoding
) -> list[Candidate]:
    finished = (tokens == EOS).any(axis=-1)
    scores = totals / (tokens[:, 1:] != PAD).sum(axis=-1).clip(1) ** decoding.length_penalty
    kept = tokens[:, : decoding.max_words + 1].tolist()
    order = np.lexsort((-scores, ~finished, np.isinf(totals)))
    return [
        Candidate(vocabulary.decode(kept[n]), float(totals[n]), bool(finished[n]))
        for n in order[: max(1, np.isfinite(totals).sum())]
    ]

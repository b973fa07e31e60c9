"""Choosing words, for a whole batch of clips at once: by beam search or by sampling.

Beam search: Graves (2012), "Sequence transduction with recurrent neural networks".
Top-k sampling: Fan et al. (2018), "Hierarchical neural story generation".
Nucleus sampling: Holtzman et al. (2020), "The curious case of neural text degeneration".

`tokens` is (clips, candidates, words so far), and `totals` has each candidate's log-probability.
"""

import numpy as np

from aac_helpers.arrays import Bools, Floats, Ints
from aac_helpers.captioning.decoding.settings import Candidate, Decoding
from aac_helpers.captioning.decoding.stepper import Stepper
from aac_helpers.text.vocabulary import EOS, PAD, SOS, Vocabulary


def beam_search(stepper: Stepper) -> tuple[Ints, Floats]:
    """Grow captions word by word, and after each word keep only each clip's likeliest few."""
    clips, beams = stepper.shape
    clip = np.arange(clips)[:, None]
    tokens: Ints = np.full((clips, beams, 1), SOS, np.int32)
    totals: Floats = np.zeros((clips, beams), np.float32)
    totals[:, 1:] = -np.inf  # all beams begin alike, so only one may grow

    while (growing := _growing(tokens, totals, stepper.decoding)).any():
        # A growing caption offers itself with each of its likeliest next words.
        words, log_p = stepper.next_words(tokens, growing, beams)
        added = np.full((clips, beams, words.shape[1]), PAD, np.int32)
        offers = np.full(added.shape, -np.inf, np.float32)
        added[growing], offers[growing] = words, totals[growing, None] + log_p
        # A caption that has ended stays in the race as it is.
        offers[~growing, 0] = totals[~growing]
        # The best offers become the new beams, whichever beams they came from.
        best = np.argpartition(offers.reshape(clips, -1), -beams, axis=1)[:, -beams:]
        parent, choice = np.divmod(best, words.shape[1])
        tokens = np.dstack([tokens[clip, parent], added[clip, parent, choice]])
        totals = offers[clip, parent, choice]
        stepper.follow(parent)
    return tokens, totals


def sample(stepper: Stepper, draws: Floats) -> tuple[Ints, Floats]:
    """Draw each caption's words at random. `draws` has a number in (0, 1] for each word."""
    decoding = stepper.decoding
    most = decoding.top_k or (len(stepper.vocabulary) if decoding.top_p < 1 else None)
    tokens: Ints = np.full((*stepper.shape, 1), SOS, np.int32)
    totals = np.zeros(stepper.shape, np.float32)

    while (growing := _growing(tokens, totals, decoding)).any():
        words, log_p = stepper.next_words(tokens, growing, most)
        row = np.arange(len(words))
        # Apply the temperature, and lay the probabilities end to end. The floor keeps NaN out.
        peak = log_p.max(axis=1, keepdims=True).clip(-1e30)
        reach = np.cumsum(np.exp((log_p - peak) / decoding.temperature), axis=1)
        # The nucleus is the fewest words that reach `top_p` of the way.
        nucleus = reach[row, (reach >= decoding.top_p * reach[:, -1:]).argmax(axis=1)]
        # Take the word on which the draw lands.
        draw = draws[:, tokens.shape[-1] - 1][growing]
        choice = (reach >= (draw * nucleus)[:, None]).argmax(axis=1)
        tokens = np.dstack([tokens, np.full(stepper.shape, PAD, np.int32)])
        tokens[growing, -1] = words[row, choice]
        totals[growing] += log_p[row, choice]
    return tokens, totals


def generate(stepper: Stepper, first_clip: int = 0) -> list[list[Candidate]]:
    """Each clip's candidates, best first. `first_clip` numbers the clips, for random draws."""
    decoding = stepper.decoding
    if decoding.method == "beam":
        found = beam_search(stepper)
    else:
        found = sample(stepper, _draws(first_clip, stepper.shape[0], decoding))
    return [_ranked(*one, stepper.vocabulary, decoding) for one in zip(*found, strict=True)]


def _growing(tokens: Ints, totals: Floats, decoding: Decoding) -> Bools:
    """The captions that have not ended, broken a rule or run out of room."""
    last, has_room = tokens[..., -1], tokens.shape[-1] <= decoding.max_words + 1
    return np.asarray((last != EOS) & (last != PAD) & np.isfinite(totals) & has_room)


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

"""Decoding, on a toy language whose every probability is known."""

from collections import Counter
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aac_helpers import AacError, Decoding, Vocabulary, log_mels
from aac_helpers.captioning.decoding.consensus import votes
from aac_helpers.captioning.decoding.search import generate
from aac_helpers.captioning.decoding.settings import Candidate
from aac_helpers.captioning.decoding.stepper import Stepper
from aac_helpers.metrics.cider import DocumentFrequencies
from aac_helpers.text.vocabulary import EOS, SOS, SPECIAL_TOKENS
from tests.textbook import one_clip_at_a_time

WORDS = ["a", "dog", "barks", "barking"]
VOCABULARY = Vocabulary([*SPECIAL_TOKENS, *WORDS])
NO_RULES = {"no_repeat": 0, "grammar": False}


class Bigrams:
    """A decoder whose next word depends only on the last: `logits[last word]`."""

    def __init__(self, logits):
        self.logits = np.array(logits, np.float32)

    def start(self, memory, valid, captions):
        return np.zeros((len(memory), captions, 1), np.float32)

    def __call__(self, tokens, state, memory, valid):
        return self.logits[np.array(tokens)], state, None

    def generate(self, clips=1, **settings):
        memory, valid = np.zeros((clips, 1, 1)), np.ones((clips, 1), bool)
        return generate(Stepper(self, memory, valid, VOCABULARY, Decoding(**settings)))


def random_language(seed):
    return Bigrams(np.random.default_rng(seed).normal(0, 2, (8, 8)))


def first_words(**settings):
    """How often each first word is sampled, when their chances are 50, 30, 15 and 5%."""
    logits = np.full((8, 8), -1e4)
    logits[SOS, 4:], logits[4:, EOS] = np.log([0.5, 0.3, 0.15, 0.05]), 0
    found = Bigrams(logits).generate(40, method="sample", candidates=100, **NO_RULES, **settings)
    counts = Counter(one.caption for some in found for one in some)
    return [counts[word] / 4000 for word in WORDS]


@given(st.integers(0, 10_000), st.sampled_from([0.0, 0.5, 1.0]))
def test_a_wide_enough_beam_finds_what_trying_every_caption_finds(seed, penalty):
    language = random_language(seed)
    log_p = language.logits - np.log(np.exp(language.logits).sum(axis=1, keepdims=True))

    def score(caption):
        ids = VOCABULARY.encode(caption)
        return log_p[ids[:-1], ids[1:]].sum() / (len(ids) - 1) ** penalty

    every = [" ".join(some) for count in (1, 2, 3) for some in product(WORDS, repeat=count)]
    best = language.generate(candidates=256, max_words=3, length_penalty=penalty, **NO_RULES)[0][0]
    assert score(best.caption) == pytest.approx(max(map(score, every)), abs=1e-4)


@given(st.integers(0, 10_000))
def test_one_beam_and_top_1_sampling_are_both_greedy(seed):
    language = random_language(seed)
    assert language.generate(candidates=1) == language.generate(
        method="sample", candidates=1, top_k=1
    )


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, [0.5, 0.3, 0.15, 0.05]),
        ({"temperature": 0.5}, np.array([25, 9, 2.25, 0.25]) / 36.5),
        ({"top_k": 2}, [5 / 8, 3 / 8, 0, 0]),
        ({"top_p": 0.9}, np.array([50, 30, 15, 0]) / 95),
        ({"top_p": 0.4}, [1, 0, 0, 0]),
        ({"top_k": 3, "top_p": 0.83}, [5 / 8, 3 / 8, 0, 0]),
    ],
)
def test_samples_follow_the_stated_distribution(settings, expected):
    shares = first_words(**settings)
    assert shares == pytest.approx(expected, abs=0.025)
    assert [share == 0 for share in shares] == [share == 0 for share in expected]


def test_sampling_is_seeded():
    assert first_words(seed=1) == first_words(seed=1) != first_words(seed=2)


def test_temperature_does_not_change_a_captions_reported_probability():
    found = [
        random_language(0).generate(method="sample", candidates=1, top_k=1, temperature=heat)[0][0]
        for heat in (0.3, 3.0)
    ]
    assert found[0] == found[1]


@given(st.integers(0, 10_000), st.sampled_from(["beam", "sample"]))
def test_the_rules_against_stutters_and_broken_endings_hold(seed, method):
    language = random_language(seed)
    for one in language.generate(method=method, no_repeat=2, min_words=2)[0]:
        said = one.caption.split()
        pairs = list(zip(said, said[1:], strict=False))  # noqa: RUF007
        assert len(set(pairs)) == len(pairs) and all(a != b for a, b in pairs)
        assert not one.finished or (len(said) >= 2 and said[-1] != "a")
    for one in language.generate(method=method, repeat_content=False)[0]:
        assert one.caption.count("bark") <= 1 and one.caption.count("dog") <= 1


def test_a_model_that_never_ends_is_stopped_at_max_words():
    logits = np.zeros((8, 8))
    logits[:, 5], logits[:, EOS] = 9, -1e4
    ((best, *_),) = Bigrams(logits).generate(max_words=5, **NO_RULES)
    assert (best.caption, best.finished) == ("dog dog dog dog dog", False)


def test_consensus_prefers_what_most_candidates_say():
    captions = ["a bell rings", "a dog barks loudly", "a dog barks", "the dog barks twice"]
    frequencies = DocumentFrequencies.of([["a bell"], ["a cat"], ["rain"]])
    support = votes([Candidate(caption, 0, True) for caption in captions], frequencies)
    assert (support.argmin(), support.argmax()) == (0, 2)


def test_batched_beam_search_equals_one_clip_at_a_time(trained, scenes):
    features, decoding = log_mels(scenes.validation[:12]), Decoding(**NO_RULES)
    expected = [one_clip_at_a_time(trained, one, decoding) for one in features]
    assert trained.caption_inputs(features, decoding) == expected


@pytest.mark.parametrize(
    "settings",
    [{"candidates": 0}, {"temperature": 0}, {"top_k": 5}, {"method": "best"}, {"max_words": 0}],
)
def test_impossible_settings_are_refused(settings):
    with pytest.raises(AacError):
        Decoding(**settings)

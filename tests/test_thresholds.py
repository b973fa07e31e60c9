import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aac_helpers import AacError
from aac_helpers.corpora.audioset import audioset_ancestors
from aac_helpers.events.thresholds import (
    above,
    precision_recall_f1,
    prune_parents,
    top_k,
    tune_class_thresholds,
    tune_threshold,
)


def test_when_nothing_passes_the_likeliest_class_is_kept_unless_asked_otherwise():
    assert above([0.1, 0.2, 0.0], 0.5).tolist() == [False, True, False]
    assert not above([0.1, 0.2, 0.0], 0.5, at_least_one=False).any()


def test_top_k_keeps_exactly_k_even_in_a_tie():
    assert top_k([[0.2, 0.2, 0.2], [0.1, 0.5, 0.3]], 2).tolist() == [[1, 1, 0], [0, 1, 1]]


@given(st.integers(0, 10_000))
def test_the_tuned_threshold_is_as_good_as_any(seed):
    rng = np.random.default_rng(seed)
    probabilities = rng.random((12, 3)).round(1)
    truth = rng.random((12, 3)) < probabilities

    def f1(threshold):
        return precision_recall_f1(above(probabilities, threshold, at_least_one=False), truth)[2]

    best = max(map(f1, np.unique(probabilities)))
    assert f1(tune_threshold(probabilities, truth)) == pytest.approx(best)


def test_each_class_gets_its_own_threshold():
    probabilities = np.array([[0.9, 0.10, 0], [0.5, 0.02, 0], [0.8, 0.01, 0], [0.4, 0.12, 0]])
    truth = np.array([[1, 1, 0], [0, 0, 0], [1, 0, 0], [0, 1, 0]], bool)
    thresholds = tune_class_thresholds(probabilities, truth)
    assert thresholds == pytest.approx([0.65, 0.06, tune_threshold(probabilities, truth)])
    assert (above(probabilities, thresholds, at_least_one=False) == truth).all()


def test_precision_recall_and_f1():
    assert precision_recall_f1([1, 1, 0, 0, 0], [1, 0, 1, 1, 0]) == pytest.approx(
        (1 / 2, 1 / 3, 0.4)
    )
    assert precision_recall_f1([0, 0], [0, 0]) == (0, 0, 0)


@pytest.mark.parametrize("probabilities", [[-2.0, 3.0], [np.nan, 0.1], []])
def test_logits_and_other_bad_input_are_refused(probabilities):
    with pytest.raises(AacError, match="probabilities from 0 to 1"):
        above(probabilities, 0.5)


@pytest.mark.real_data
def test_the_real_ontology_prunes_grandparents_too():
    labels = ["Animal", "Bark", "Vehicle", "Dog", "Rain", "Water"]
    assert prune_parents(labels, audioset_ancestors()) == ["Bark", "Vehicle", "Rain"]

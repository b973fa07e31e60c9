import json
import subprocess
import sys
from collections import Counter
from itertools import chain

import numpy as np
import pytest
import xxhash
from hypothesis import given
from hypothesis import strategies as st

from aac_helpers.corpora.clotho import clotho_captions
from aac_helpers.errors import AacError
from aac_helpers.metrics import fluency, semantic
from aac_helpers.metrics.agreement import Pair, agreement, voted_pairs
from aac_helpers.metrics.corruptions import FAULTS, Corrupter
from aac_helpers.metrics.fluency import fault_probabilities
from aac_helpers.metrics.semantic import semantic_parts, semantic_scores
from tests.lessons.reading import ROOT

# All captions here are generated.
CLEAN = [
    "a dog is barking while rain is falling on a roof",
    "birds are chirping and people are talking in the background",
    "a door is opened and closed",
    "water runs from a tap into a sink",
]
BROKEN = [
    "a person is a a a",
    "a machine is running and a machine is running",
    "a bird is chirping and birds are chirping",
    "a man speaks and a",
    "someone is walking on a wooden",
    "a dog barks and in the background",
]


@pytest.fixture
def word_vectors(monkeypatch):
    """In place of S-BERT: the sum of a random vector for each different word."""

    def vector(word):
        return np.random.default_rng(xxhash.xxh3_64_intdigest(word.encode())).normal(size=384)

    def vectors(sentences):
        sums = np.array([sum(map(vector, sorted({*one.split()}) or [""])) for one in sentences])
        return sums / np.linalg.norm(sums, axis=1, keepdims=True)

    monkeypatch.setattr(semantic, "sentence_vectors", vectors)


def test_the_detector_tells_broken_captions_from_clean_ones():
    assert fault_probabilities(CLEAN).max() < 0.3
    assert fault_probabilities(BROKEN).min() > 0.7


@given(st.text())
def test_any_text_gets_a_probability(text):
    assert 0 <= fault_probabilities([text])[0] <= 1


def test_the_detector_is_small_and_needs_no_framework():
    code = (
        "import sys, aac_helpers.metrics.semantic as s; s.fault_probabilities(['a dog barks']);"
        "print(*{'keras', 'tensorflow', 'torch'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""
    assert fluency.MODEL_FILE.stat().st_size < 1_500_000


def test_a_retrained_detector_works_in_numpy(tmp_path, monkeypatch):
    code = (
        "import sys, numpy; from tools.weights.semantic_metric import train_detector;"
        "numpy.savez(sys.argv[1], **train_detector(sys.argv[2:] * 30, epochs=4))"
    )
    subprocess.run([sys.executable, "-c", code, tmp_path / "new.npz", *CLEAN], cwd=ROOT, check=True)
    with np.load(tmp_path / "new.npz") as file:
        monkeypatch.setattr(fluency, "learnt_arrays", lambda: file)
        assert fault_probabilities(CLEAN).max() < fault_probabilities([CLEAN[2] + " and a"])[0]


@pytest.mark.parametrize("fault", FAULTS)
def test_each_fault_changes_a_caption_the_same_way_for_a_seed(fault):
    first, second = (Corrupter(CLEAN, seed=3).corrupt(CLEAN[0], fault) for _ in range(2))
    assert first == second != CLEAN[0]


@pytest.mark.parametrize("caption", ["rain", "and", "followed by", "is falling"])
def test_even_a_fragment_can_be_corrupted(caption):
    corrupter = Corrupter(CLEAN)
    assert all(corrupter.corrupt(caption) not in ("", caption) for _ in range(50))


def test_a_stutter_keeps_its_similarity_and_loses_half_its_score(word_vectors):
    parts = semantic_parts([CLEAN[2], CLEAN[2] + " and closed"], [[CLEAN[2]]] * 2)
    assert parts.similarity == pytest.approx([1, 1])
    assert parts.scores == pytest.approx([1, 0.5], abs=0.05)


def test_the_best_reference_counts_as_much_as_the_mean(word_vectors):
    def similarity(*references):
        return semantic_parts(["a dog barks"], [references]).similarity[0]

    near, far = similarity("a dog barks twice"), similarity("a dog growls")
    assert similarity("a dog barks twice", "a dog growls") == pytest.approx((3 * near + far) / 4)


def test_negative_cosines_stay_in_order_above_zero():
    assert (np.diff([0, *semantic.above_zero(np.array([-0.3, -0.1, 0, 0.5]))]) > 0).all()


def test_empty_captions_score_zero(word_vectors):
    assert semantic_scores(["", " \n", "|||"], [CLEAN] * 3).tolist() == [0, 0, 0]


def test_case_and_punctuation_change_nothing(word_vectors):
    scores = semantic_scores(["a café hums", "A CAFÉ\n||| hums."], [CLEAN] * 2)
    assert scores[0] == scores[1] > 0


@pytest.mark.parametrize(
    ("candidates", "references", "message"),
    [
        ([], [], "no clips"),
        (["a"], [["a"], ["b"]], "1 captions for 2 clips"),
        (["a"], ["a dog"], "not one string"),
        (["a"], [[]], "empty reference, or none"),
        (["a"], [["a dog", "..."]], "empty reference"),
        ([None], [["a"]], "item 0"),
    ],
)
def test_bad_input_is_explained(candidates, references, message):
    with pytest.raises(AacError, match=message):
        semantic_scores(candidates, references)


def test_votes_lose_their_ties_and_human_captions_leave_their_references(tmp_path, monkeypatch):
    clip = {
        "raw_name": "x.wav",
        "references": ["a", "b", "c"],
        "HC": ["a", "b", "", "", [-1, -1, 1, -1]],
        "HI": ["a", "wrong", "", "", [1, -1, 0, 0]],
        "HM": ["c", "machine", "", "", [-1, 0, 0, 0]],
        "MM_1": ["one", "two", "", "", [1, 1, 1, 1]],
    }
    (tmp_path / "votes.json").write_text(json.dumps([clip]))
    monkeypatch.setattr("aac_helpers.metrics.agreement.fetch", lambda _: tmp_path / "votes.json")
    assert voted_pairs() == [
        Pair("x.wav", "HC", "b", "a", ("a", "c"), ("b", "c")),
        Pair("x.wav", "HM", "machine", "c", ("a", "b"), ("a", "b")),
        Pair("x.wav", "MM", "one", "two", ("a", "b", "c"), ("a", "b", "c")),
    ]


def test_agreement_counts_equal_scores_as_misses():
    contests = [("HC", "a dog", "a cat"), ("MM", "a dog", "the sea"), ("MM", "a cat", "a cow")]
    pairs = [Pair(one[2], *one, ("a dog",), ("a dog",)) for one in contests]
    found = agreement("bleu_1", pairs)
    assert (found.overall, found.by_kind) == (2 / 3, {"HC": 1, "MM": 0.5})
    assert found.interval[0] < found.overall < found.interval[1]
    with pytest.raises(AacError, match="one number for each"):
        agreement(lambda candidates, references: 0.5, pairs)


@pytest.mark.real_data
def test_clotho_eval_has_1555_untied_pairs_and_no_caption_meets_itself():
    pairs = voted_pairs()
    assert len(pairs) == 1555
    assert Counter(pair.kind for pair in pairs).keys() == {"HC", "HI", "HM", "MM"}
    assert not any(p.better in p.better_references or p.worse in p.worse_references for p in pairs)


@pytest.mark.real_data
def test_few_of_peoples_captions_are_flagged():
    captions = chain.from_iterable(clotho_captions("validation").values())
    assert (fault_probabilities(captions) > 0.5).mean() < 0.07


@pytest.mark.real_data
def test_a_paraphrase_beats_its_stutter_which_beats_another_sound():
    candidates = ["a puppy is barking", "a puppy is barking and a", "a bell is ringing"]
    right, stutter, wrong = semantic_scores(candidates, [["a dog barks loudly"]] * 3)
    assert right > stutter > wrong

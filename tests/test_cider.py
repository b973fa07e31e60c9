import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pycocoevalcap.cider.cider import Cider

from aac_helpers.errors import AacError
from aac_helpers.metrics.cider import CiderD, DocumentFrequencies

# So few words that n-grams repeat, within a sentence and between clips.
WORDS = st.sampled_from(["a", "dog", "barks", "rain", "café"])
REFERENCES = st.lists(
    st.lists(WORDS, min_size=1, max_size=12).map(" ".join), min_size=1, max_size=5
)
CLIPS = st.lists(
    st.tuples(st.lists(WORDS, max_size=12).map(" ".join), REFERENCES), min_size=2, max_size=6
)


@given(CLIPS)
def test_equals_pycocoevalcap(clips):
    candidates, references = zip(*clips, strict=True)
    written = {n: [one] for n, one in enumerate(candidates)}
    _, expected = Cider().compute_score(dict(enumerate(references)), written)
    assert CiderD(references).score(candidates) == pytest.approx(expected, abs=1e-9)


@given(CLIPS)
def test_a_clip_scores_the_same_alone_with_its_splits_frequencies(clips):
    candidates, references = zip(*clips, strict=True)
    alone = CiderD(references[:1], DocumentFrequencies.of(references)).score(candidates[:1])
    assert alone == pytest.approx(CiderD(references).score(candidates)[:1])


@given(CLIPS)
def test_scoring_everywhere_has_the_plain_scores_on_its_diagonal(clips):
    candidates, references = zip(*clips, strict=True)
    scorer = CiderD(references)
    assert np.diag(scorer.score_everywhere(candidates)) == pytest.approx(scorer.score(candidates))


@pytest.mark.parametrize(
    ("references", "cause"),
    [
        ([], "no clips"),
        ([["a dog"]], "two or more clips"),
        ([["a dog"], []], "Clip 1 has an empty reference, or none"),
        (["a dog", "rain"], "not one string"),
    ],
)
def test_refuses_references_that_would_give_a_wrong_score(references, cause):
    with pytest.raises(AacError, match=cause):
        CiderD(references)

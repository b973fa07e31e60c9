import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aac_helpers import AacError, Vocabulary, sentence_vectors, token_vectors, train_word2vec, words
from aac_helpers.text import sbert
from aac_helpers.text.vocabulary import plain


@given(st.lists(st.text(max_size=30), min_size=1, max_size=5))
def test_encoding_and_decoding_gives_back_the_words(captions):
    vocabulary = Vocabulary.from_captions(captions)
    for caption, row in zip(captions, vocabulary.encode_all(captions), strict=True):
        assert vocabulary.decode(row) == plain(caption)
        assert plain(caption).replace(" ", "") == "".join(words(caption))


def test_one_string_is_not_taken_for_a_list_of_captions():
    for function in (Vocabulary.from_captions, train_word2vec, sentence_vectors):
        with pytest.raises(AacError, match="list of sentences"):
            function("a dog barks")


@pytest.mark.parametrize("method", ["cbow", "skip-gram"])
def test_word2vec_is_seeded_and_finds_words_used_alike(scenes, method):
    captions = [caption for clip in scenes.train for caption in clip.captions]
    first, again, other = (train_word2vec(captions, method=method, seed=s) for s in (1, 1, 2))
    np.testing.assert_array_equal(first.vectors, again.vectors)
    assert not np.array_equal(first.vectors, other.vectors)
    assert first.similarity("phone", "telephone") > first.similarity("phone", "rain") + 0.2


def test_sbert_compares_meanings_and_remembers(cache, monkeypatch):
    sentences = ["A dog barks.", "A puppy yaps.", "Rain falls.", "A dog barks.", ""]
    vectors = sentence_vectors(sentences)
    assert vectors.shape == (5, 384)
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-5)
    assert vectors[0] @ vectors[1] > vectors[0] @ vectors[2] + 0.2

    monkeypatch.setattr(sbert, "in_worker", lambda *_: pytest.fail("computed again"))
    np.testing.assert_array_equal(sentence_vectors(sentences[::-1]), vectors[::-1])
    assert sentence_vectors([]).shape == (0, 384)


def test_a_words_vector_depends_on_its_sentence():
    (pieces, dog), (_, tree) = map(token_vectors, ["the bark of a dog", "the bark of a tree"])
    bark = pieces.index("bark")
    np.testing.assert_allclose(dog[0, bark], tree[0, bark], atol=1e-5)
    assert not np.allclose(dog[-1, bark], tree[-1, bark], atol=0.05)


def test_the_worker_serves_a_plain_script_and_keeps_torch_out_of_it(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import os, sys\n"
        "from aac_helpers import AacError\n"
        "from aac_helpers.worker import in_worker\n"
        "first = in_worker(os.getpid)\n"
        "print(first == in_worker(os.getpid) != os.getpid())\n"
        "try: in_worker(os._exit, 1)\n"
        "except AacError: print(in_worker(os.getpid) != first)\n"
        "import aac_helpers.text.sbert, aac_helpers.events.panns\n"
        "print('torch' not in sys.modules)\n"
    )
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, timeout=120)
    assert done.stdout.split() == ["True"] * 3, done.stderr

"""Word vectors learnt from captions, through gensim.

Mikolov et al. (2013), "Efficient estimation of word representations in vector space".
"""

from collections.abc import Iterable
from typing import Any

from gensim.models import Word2Vec

from aac_helpers.errors import AacError, check_choice, check_texts
from aac_helpers.text.vocabulary import words


def train_word2vec(
    captions: Iterable[str],
    *,
    method: str = "skip-gram",
    size: int = 64,
    window: int = 5,
    min_count: int = 2,
    epochs: int = 10,
    seed: int = 0,
) -> Any:
    """Train `cbow` or `skip-gram` vectors. The same captions and seed give the same vectors.

    Returns gensim's `KeyedVectors`: `vectors["dog"]`, `vectors.most_similar("dog")`.
    """
    check_choice("Word2Vec method", method, ("cbow", "skip-gram"))
    sentences = [words(caption) for caption in check_texts(captions)]
    model = Word2Vec(
        vector_size=size,
        window=window,
        min_count=min_count,
        sg=int(method == "skip-gram"),
        seed=seed,
        workers=1,  # a second thread would make the result depend on timing
    )
    model.build_vocab(sentences)
    if not len(model.wv):
        raise AacError(f"No word occurs {min_count} times. Give more captions or lower min_count.")
    model.train(sentences, total_examples=len(sentences), epochs=epochs)
    return model.wv

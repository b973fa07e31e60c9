"""How likely a caption is to stutter or be broken, by a small convolutional network in NumPy.

The idea is that of FENSE's error detector (see `semantic.py`), and the network that of Kim (2014),
"Convolutional neural networks for sentence classification".

    probability = sigmoid(w . relu(the strongest match of each filter along the caption) + b)
"""

from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import expit

from aac_helpers.arrays import Floats, Ints
from aac_helpers.errors import check_texts
from aac_helpers.text.vocabulary import FUNCTION_WORDS, words
from aac_helpers.text.word_forms import stem

MODEL_FILE = Path(__file__).parents[1] / "models" / "semantic.npz"
WINDOW = 7
LONGEST_REPEAT = 4
# A rare word is known by its ending alone. The last of these fits any word.
ENDINGS = ("ing", "ed", "ly", "s", "")


@cache
def learnt_arrays() -> dict[str, Any]:
    """What `python -m tools.weights.semantic_metric` wrote."""
    with np.load(MODEL_FILE) as file:
        return dict(file)


def fault_probabilities(captions: Iterable[str]) -> Floats:
    """For each caption, the probability that it stutters or is broken. An empty one gets 1.

    >>> fault_probabilities(["A dog barks.", "A dog barks and a"]).round().tolist()
    [0.0, 1.0]
    """
    model = learnt_arrays()
    ids = {token: number for number, token in enumerate(model["tokens"].tolist())}

    def probability(said: list[str]) -> float:
        vectors = model["embedding"][detector_inputs(said, ids)].sum(axis=1)
        windows = sliding_window_view(vectors, WINDOW, axis=0)
        # Each filter reports its strongest match, since one fault anywhere spoils a caption.
        found = np.tensordot(windows, model["filters"], ([1, 2], [1, 2])).max(axis=0)
        hidden = np.maximum(found + model["filter_bias"], 0)
        return float(expit(hidden @ model["weights"] + model["bias"]))

    sentences = map(words, check_texts(captions))
    return np.array([probability(said) if said else 1.0 for said in sentences])


def detector_inputs(said: list[str], ids: Mapping[str, int]) -> Ints:
    """Two token numbers for each word: the word, and how much of a repeat it completes.

    Half a window of padding on each side lets the filters see where the caption starts and ends.
    """
    stems = [stem(word) for word in said]
    last_seen: dict[tuple[str, ...], int] = {}
    rows = []
    for at, word in enumerate(said):
        phrases = [tuple(stems[at - n : at + 1]) for n in range(min(at + 1, LONGEST_REPEAT))]
        repeated = [phrase for phrase in phrases if phrase in last_seen]
        near = bool(repeated) and at - last_seen[repeated[-1]] <= len(repeated) + 1
        last_seen.update(dict.fromkeys(phrases, at))
        known = word if word in ids else "-" + next(filter(word.endswith, ENDINGS))
        rows.append([ids[known], ids[repeat_token(len(repeated), near, word in FUNCTION_WORDS)]])
    padding = [[0, 0]] * (WINDOW // 2)
    return np.array(padding + rows + padding)


def repeat_token(length: int, near: bool, function_word: bool) -> str:
    """The name of one kind of repeat."""
    return f"<{length}{' near' * near}{' function' * function_word}>"

"""Exercises of lesson 07: a first captioner, and why it stutters."""

# Solutions are pasted into a notebook, where Keras's tensors have no type name to hand.
# mypy: allow-untyped-defs, allow-incomplete-defs

from collections import Counter

import numpy as np

import aac_helpers as aac
from aac_helpers.keras_startup import import_keras
from aac_helpers.teaching.exercises import Answer, exercise, expect


def _test_last_real_state(answer: Answer) -> None:
    states = np.random.default_rng(0).normal(size=(3, 5, 2))
    valid = np.arange(5) < np.array([[2], [4], [3]])
    got = np.asarray(answer(states.copy(), valid.copy()))
    expect(got.shape == (3, 2), f"Return one state for each clip: shape (3, 2), not {got.shape}.")
    expect(
        not np.allclose(got, states[:, -1]),
        "That is the batch's last step, which is padding for a short clip. Use `valid`.",
    )
    expect(
        not np.allclose(got, states[[0, 1, 2], [2, 4, 3]]),
        "That is each clip's first step of padding. Steps count from 0, so go back by one.",
    )
    expect(
        np.allclose(got, states[[0, 1, 2], [1, 3, 2]]),
        "For clips with 2, 4 and 3 real steps, return their states at steps 1, 3 and 2.",
    )


@exercise(
    test=_test_last_real_state,
    hint="Summing a row of `valid` counts that clip's real steps. `states[rows, steps]` takes one "
    "step from each row.",
    praise="A last state has to carry the first sound all the way to the end. A peak can be taken "
    "where the sound happened, which gives the gradient a short way back.",
)
def last_real_state(states: np.ndarray, valid: np.ndarray) -> np.ndarray:
    last_steps = valid.sum(axis=1) - 1
    return states[np.arange(len(states)), last_steps]


def _test_vote_after(answer: Answer) -> None:
    texts = ["a horn honks"] * 2 + ["a bird sings", "a bird calls out", "a bird calls out"]
    captions = [text.split() for text in texts + ["the horn blares"] * 4]
    whole = "Only captions that begin with all of `so_far` may vote."
    cases = [
        (["a"], "bird", f"{whole} Take their commonest next word."),
        (["a", "horn"], "honks", f"{whole} Its last word is not enough."),
        (["a", "bird"], "calls", "Take the commonest next word, not the first that you meet."),
        ([], "a", "With no words so far, every caption votes for its first word."),
        (["a", "horn", "honks"], "<eos>", "A caption with no words left votes for `<eos>`."),
    ]
    for so_far, wanted, advice in cases:
        try:
            got = answer([list(one) for one in captions], list(so_far))
        except IndexError:
            got = "an IndexError"
        expect(got == wanted, f"After {so_far} you gave {got!r}, not {wanted!r}. {advice}")


@exercise(
    test=_test_vote_after,
    hint="Add `<eos>` to each caption. Keep those whose first `len(so_far)` words equal `so_far`, "
    "and count the words that come next.",
    praise="Call it in a loop, and you always end with a whole sentence from the list. It is "
    "fluent, but deaf: every clip would get the same one.",
)
def vote_after(captions: list[list[str]], so_far: list[str]) -> str:
    place = len(so_far)
    voters = [[*words, "<eos>"] for words in captions if words[:place] == so_far]
    return Counter(words[place] for words in voters).most_common(1)[0][0]


def _test_one_hot_embedding(answer: Answer) -> None:
    ops = import_keras().ops
    layer, tokens = answer(7, 3), np.array([[4, 0, 6, 4]], "int32")
    got, again = (ops.convert_to_numpy(layer(tokens)) for _ in range(2))
    expect(
        got.shape == (1, 4, 3),
        f"With size 3, tokens of shape (1, 4) should become (1, 4, 3), not {got.shape}. "
        "Make them one-hot, then apply the dense layer.",
    )
    expect(
        np.allclose(got, again),
        "Two calls gave different vectors. Create the dense layer once, in `__init__`.",
    )
    weights = layer.get_weights()
    shapes = [one.shape for one in weights]
    expect(
        shapes == [(7, 3)],
        f"For 7 tokens and size 3, your weights have shapes {shapes}. There should be one table, "
        "of shape (7, 3), and no bias.",
    )
    expect(
        np.allclose(got, weights[0][tokens], atol=1e-3),
        "Token n should get row n of the weights, unchanged. Leave out any activation.",
    )


@exercise(
    test=_test_one_hot_embedding,
    hint="Make a `layers.Dense` with `use_bias=False` in `__init__`. In `call`, give it "
    "`ops.one_hot(tokens, vocabulary_size)`.",
    praise="A one-hot vector times a matrix is one row of that matrix. `Embedding` fetches the row "
    "and skips the multiplying.",
)
def one_hot_embedding(vocabulary_size: int, size: int):
    from keras import layers, ops

    class OneHotEmbedding(aac.Part):
        def __init__(self) -> None:
            super().__init__()
            self.dense = layers.Dense(size, use_bias=False)

        def call(self, tokens):
            return self.dense(ops.one_hot(tokens, vocabulary_size))

    return OneHotEmbedding()


def _test_teacher_forced_loss(answer: Answer) -> None:
    tokens = np.array([1, 4, 5, 2, 0, 0])
    probabilities = np.random.default_rng(0).dirichlet(np.ones(6), size=5)
    result = answer(probabilities.copy(), tokens.copy())
    expect(np.ndim(result) == 0, "Return one number: the mean over the real targets.")
    got, steps = float(result), np.arange(5)
    losses, unshifted = (-np.log(probabilities[steps, ids]) for ids in (tokens[1:], tokens[:-1]))
    wanted = losses[:3].mean()
    slips = [
        ([unshifted[:n].mean() for n in (3, 4, 5)], "Row t is scored on the next token, t + 1."),
        ([losses.mean(), losses[:3].sum() / 5], "Keep padding out of the total and the count."),
        ([losses[:2].mean()], "`<eos>` is a real target: the model must learn when to stop."),
        ([losses[:3].sum()], "Take the mean, not the sum."),
        ([-wanted], "The loss is minus the logarithm."),
    ]
    advice = next(
        (message for values, message in slips if np.isclose(got, values).any()),
        "Average -ln p over the targets that are not padding.",
    )
    expect(
        np.isclose(got, wanted),
        f"For tokens {tokens.tolist()} you gave {got:.3f}, not {wanted:.3f}. {advice}",
    )


@exercise(
    test=_test_teacher_forced_loss,
    hint="The targets are `tokens[1:]`. Pick each one's probability from its row, and keep those "
    "whose target is not 0.",
    praise="This is the loss per word in the training curves. Without the shift, a decoder could "
    "score perfectly by copying its input.",
)
def teacher_forced_loss(probabilities: np.ndarray, tokens: np.ndarray) -> float:
    targets = tokens[1:]
    given = probabilities[np.arange(len(targets)), targets]
    return float(-np.log(given[targets != 0]).mean())

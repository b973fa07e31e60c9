"""Exercises of lesson 06: from a neuron to a GRU."""

# Solutions are pasted into a notebook, where a callable has no type name to hand.
# mypy: allow-untyped-defs, allow-incomplete-defs

import numpy as np

from aac_helpers.teaching.exercises import Answer, exercise, expect


def _test_back_through_sigmoid(answer: Answer) -> None:
    cases = [([0.0, 1.0, -2.0], [2.0, -1.0, 3.0]), ([[0.5, -1.0], [4.0, 2.0]], [[1, 2], [-3, 0.5]])]
    for inputs, slopes in cases:
        sums, d_outputs = np.array(inputs), np.array(slopes)
        outputs = 1 / (1 + np.exp(-sums))
        own = outputs * (1 - outputs)
        got = np.asarray(answer(sums.copy(), d_outputs.copy()))
        expect(
            got.shape == sums.shape,
            f"Return shape {sums.shape}, not {got.shape}. Multiply element by element, with `*`.",
        )
        expect(
            not np.allclose(got, own),
            "That is the sigmoid's own slope. The chain rule multiplies it by `d_outputs`.",
        )
        expect(
            not np.allclose(got, d_outputs * sums * (1 - sums)),
            "In s(1 - s), s is the sigmoid's output. Put `sums` through the sigmoid first.",
        )
        expect(
            np.allclose(got, d_outputs * own, atol=1e-5),
            f"For inputs {inputs} and slopes {slopes} you gave {got.round(3).tolist()}, "
            f"not {(d_outputs * own).round(3).tolist()}.",
        )


@exercise(
    test=_test_back_through_sigmoid,
    hint="Work out s from `sums`. Then remember that slopes along a chain multiply.",
    praise="s(1 - s) is never above 0.25, so ten sigmoids in a row pass on a millionth of the "
    "slope at best. That is why deep networks prefer ReLU.",
)
def back_through_sigmoid(sums: np.ndarray, d_outputs: np.ndarray) -> np.ndarray:
    outputs = 1 / (1 + np.exp(-sums))
    return np.asarray(d_outputs * outputs * (1 - outputs))


def _test_drop_out(answer: Answer) -> None:
    rng = np.random.default_rng(0)
    values = rng.uniform(1, 2, (200, 100))
    for rate in (0.75, 0.2):
        given = values.copy()
        got = np.asarray(answer(given, rate, rng))
        expect(got.shape == values.shape, f"Return shape {values.shape}, not {got.shape}.")
        expect(np.array_equal(given, values), "You changed `values` itself. Return a new array.")
        kept = got != 0
        expect(
            abs(1 - kept.mean() - rate) < 0.03,
            f"At rate {rate} you zeroed {1 - kept.mean():.0%} of the values, not about {rate:.0%}.",
        )
        expect(
            (kept != kept[0]).any() and (kept != kept[:, :1]).any(),
            "Whole rows or columns went together. Draw one random number for each value.",
        )
        factors = got[kept] / values[kept]
        expect(
            np.allclose(factors, 1 / (1 - rate), rtol=0.05),
            f"At rate {rate} you multiplied the survivors by {factors.mean():.2f}. "
            f"To keep the average, it must be {1 / (1 - rate):.2f}.",
        )


@exercise(
    test=_test_drop_out,
    hint="`rng.random(values.shape)` gives each value a number from 0 to 1. What share survives, "
    "and what must you divide by to make up for the rest?",
    praise="Thanks to the scaling, the next layer gets sums of the same average size when dropout "
    "is switched off.",
)
def drop_out(values: np.ndarray, rate: float, rng: np.random.Generator) -> np.ndarray:
    kept = rng.random(values.shape) >= rate
    return np.where(kept, values / (1 - rate), 0)


def _test_gru_weight_count(answer: Answer) -> None:
    for inputs, units in [(64, 16), (64, 256), (5, 3)]:
        got, wanted = answer(inputs, units), 3 * units * (inputs + units + 2)
        advice = {
            wanted - 3 * units: "Each part has two biases, b and b'.",
            wanted - 6 * units: "Count the biases too.",
            wanted - 3 * units**2: "Count the U matrices, from state to state.",
            wanted // 3: "There are three parts: z, r and c.",
        }.get(got, "W is (inputs, units), U is (units, units), and a bias has one value per unit.")
        expect(
            got == wanted,
            f"For {inputs} inputs and {units} units you gave {got}, not {wanted}. {advice}",
        )


@exercise(
    test=_test_gru_weight_count,
    hint="Write down the shapes of W, U, b and b' in the equation for z. How many equations have "
    "such a set?",
    praise="The clip's length does not come into it. The number of units comes in squared, so "
    "wide GRUs are costly.",
)
def gru_weight_count(inputs: int, units: int) -> int:
    one_part = inputs * units + units * units + 2 * units
    return 3 * one_part


def _test_states_both_ways(answer: Answer) -> None:
    def ahead(frames: np.ndarray) -> np.ndarray:
        return np.cumsum(frames, axis=0)

    def behind(frames: np.ndarray) -> np.ndarray:
        return 10 * ahead(frames)

    for frames in (np.array([[1], [2], [3]]), np.arange(8).reshape(4, 2) ** 2):
        got = np.asarray(answer(frames.copy(), ahead, behind))
        first, second = ahead(frames), behind(frames[::-1])
        wanted = np.hstack([first, second[::-1]])
        expect(
            got.shape == wanted.shape,
            f"Return shape {wanted.shape}, not {got.shape}. Join the states side by side.",
        )
        expect(
            not np.allclose(got, np.hstack([first, second])),
            "The states from `behind` come out last frame first. Reverse them to line them up.",
        )
        expect(
            not np.allclose(got, np.hstack([first, behind(frames)])),
            "Both of your readers go forwards. Give `behind` the frames in reverse.",
        )
        expect(
            np.allclose(got, wanted),
            f"With a running total as `ahead`, and ten times one as `behind`, {frames.tolist()} "
            f"should give {wanted.tolist()}, not {got.tolist()}.",
        )


@exercise(
    test=_test_states_both_ways,
    hint="`frames[::-1]` reverses time. You will need to reverse twice.",
    praise="Each row now knows what came before its frame and what comes after. This is "
    "`Bidirectional(GRU(units, return_sequences=True))`.",
)
def states_both_ways(frames: np.ndarray, ahead, behind) -> np.ndarray:
    return np.concatenate([ahead(frames), behind(frames[::-1])[::-1]], axis=1)

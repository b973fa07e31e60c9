"""Exercises of lesson 09: training on Clotho with a GPU."""

import hashlib

import numpy as np

from aac_helpers.teaching.exercises import Answer, exercise, expect


def _test_cache_key(answer: Answer) -> None:
    audio, settings = bytes(range(256)) * 40, {"bands": 64, "hop": 512}
    key = answer(audio, dict(settings))
    expect(isinstance(key, str), f"Return a string, not a {type(key).__name__}.")
    expect(
        key.isalnum() and len(key) <= 128,
        "The key becomes a file name, so return a checksum: a few dozen letters and digits.",
    )
    expect(
        answer(audio, {"hop": 512, "bands": 64}) == key,
        "The same settings in another order gave another key. Sort them first.",
    )
    expect(
        answer(audio[:-1] + b"\0", dict(settings)) != key,
        "Changing the last byte of the audio left the key the same. Use all of the audio.",
    )
    for other in ({"bands": 128, "hop": 512}, {"bands": 512, "hop": 64}, {"bands": 64, "n": 512}):
        expect(
            answer(audio, dict(other)) != key,
            f"{settings} and {other} got the same key, so the cache would return stale features. "
            "Use each setting's name and its value.",
        )


@exercise(
    test=_test_cache_key,
    hint="`str(sorted(settings.items())).encode()` is bytes, and `+` joins bytes.",
    praise="Renaming a file now costs nothing, and editing it can never bring back old features.",
)
def cache_key(audio: bytes, settings: dict[str, int]) -> str:
    described = str(sorted(settings.items())).encode()
    return hashlib.md5(described + audio).hexdigest()


def _test_cosine_rate(answer: Answer) -> None:
    advice = {
        1.0: "At the end the rate is 0. Does your angle reach π?",
        0.1: "When the warm-up ends, the rate is at its peak. Measure t from there.",
        0.55: "Halfway down, the rate is half of its peak. Divide by the length of the descent.",
        0.325: "The descent follows a cosine, not a straight line.",
        0.0: "The warm-up starts at a tenth of the peak.",
        0.05: "The warm-up is a straight line from a tenth of the peak up to the peak.",
    }
    for peak in (1.0, 0.002):
        for done, why in advice.items():
            got, wanted = answer(done, peak), cosine_rate(done, peak)
            expect(
                np.isclose(got, wanted, rtol=1e-3, atol=1e-9),
                f"For done={done} and peak={peak} you gave {got:.3g}, not {wanted:.3g}. "
                + (why if peak == 1 else "Multiply by `peak` in both parts."),
            )


@exercise(
    test=_test_cosine_rate,
    hint="Treat `done < 0.1` apart. After that, t is `(done - 0.1) / 0.9`.",
    praise="The schedule needs nothing but the share of the run that is done, so a resumed run "
    "finds its rate again from the number of batches.",
)
def cosine_rate(done: float, peak: float) -> float:
    if done < 0.1:
        return peak * (0.1 + 0.9 * done / 0.1)
    t = (done - 0.1) / 0.9
    return float(peak * (1 + np.cos(np.pi * t)) / 2)


def _test_combine(answer: Answer) -> None:
    rng = np.random.default_rng(0)
    for sizes in ([8, 8, 8, 2], [1, 5]):
        by_clip = rng.normal(size=(sum(sizes), 3))
        batches = np.split(by_clip, np.cumsum(sizes)[:-1])
        gradients = np.array([batch.mean(axis=0) for batch in batches])
        got = np.asarray(answer(gradients.copy(), np.array(sizes)))
        expect(got.shape == (3,), f"Return one slope per weight: shape (3,), not {got.shape}.")
        expect(
            not np.allclose(got, gradients.mean(axis=0)),
            f"With sizes {sizes}, a plain mean gives the clips of the small batch too much say.",
        )
        expect(
            np.allclose(got, by_clip.mean(axis=0)),
            "Multiply each gradient by its batch's size, add up, and divide by the total size.",
        )


@exercise(
    test=_test_combine,
    hint="A batch's gradient is a mean. What turns a mean back into a sum?",
    praise="Every clip now has an equal say, however the batches were cut.",
)
def combine(gradients: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    return np.asarray(sizes @ gradients / sizes.sum())


def _test_unscale(answer: Answer) -> None:
    got = np.asarray(answer(np.array([0.5, -2.0, 2.0**-12], np.float16), 2.0**15))
    expect(got.shape == (3,), f"Return shape (3,), not {got.shape}.")
    expect(
        np.allclose(got[:2], [2.0**-16, -(2.0**-14)], rtol=1e-3, atol=0),
        "The slopes are `scale` times too large. Divide by it.",
    )
    expect(
        got[2] == 2.0**-27,
        "The smallest slope was lost again. Convert to `np.float32` first, and then divide.",
    )
    for bad in (np.inf, -np.inf, np.nan):
        got = np.asarray(answer(np.array([0.5, bad, 1.0], np.float16), 8.0))
        expect(
            np.array_equal(got, np.zeros(3)),
            f"One slope was {bad}, so the whole gradient is spoilt. Return zeros for all of it.",
        )


@exercise(
    test=_test_unscale,
    hint="`np.isfinite(scaled).all()` spots an overflow. Does the order of `astype` and the "
    "division matter?",
    praise="Keras's `LossScaleOptimizer` goes one better: it skips the update altogether, and "
    "halves the scale.",
)
def unscale(scaled: np.ndarray, scale: float) -> np.ndarray:
    if not np.isfinite(scaled).all():
        return np.zeros(scaled.shape, np.float32)
    return scaled.astype(np.float32) / scale

"""Lesson 01's exercises: an envelope, a level, an alias and 16-bit samples."""

import numpy as np

from aac_helpers.teaching.exercises import Answer, exercise, expect


def _rms(audio: np.ndarray) -> float:
    return float(np.sqrt(np.mean(np.square(audio))))


def _like(audio: np.ndarray, result: object) -> np.ndarray:
    array = np.asarray(result)
    expect(
        array.shape == audio.shape,
        f"Return one number for each sample: shape {audio.shape}, not {array.shape}.",
    )
    return array


def _test_tremolo(answer: Answer) -> None:
    for pulses, rate, length in ((2, 8, 8), (5, 1000, 2500), (3, 44100, 22050)):
        ones = np.ones(length)
        shape = _like(ones, answer(ones.copy(), pulses, rate))
        expect(
            shape.min() > -0.01 and shape.max() < 1.01,
            f"Your envelope runs from {shape.min():.2f} to {shape.max():.2f}, not from 0 to 1. "
            "A sine wave runs from -1 to 1: halve it and add 0.5, then multiply the audio by it.",
        )
        expect(
            abs(shape[0] - 0.5) < 0.01,
            f"Your envelope starts at {shape[0]:.2f}, not 0.5. Use a sine with no phase shift.",
        )
        wanted = 0.5 + 0.5 * np.sin(2 * np.pi * pulses * np.arange(length) / rate)
        worst = int(np.abs(shape - wanted).argmax())
        expect(
            abs(shape[worst] - wanted[worst]) < 0.01,
            f"With {pulses} pulses a second at a rate of {rate} Hz, your envelope is "
            f"{shape[worst]:.2f} at sample {worst}, not {wanted[worst]:.2f}. "
            "Sample n is at n / rate seconds, and one cycle is 2π.",
        )
        audio = np.random.default_rng(0).uniform(-1, 1, length)
        expect(
            np.allclose(answer(audio.copy(), pulses, rate), audio * wanted, atol=0.01),
            "The envelope is right. Now multiply the audio by it.",
        )


@exercise(
    test=_test_tremolo,
    hint="The times of the samples are `np.arange(len(audio)) / rate`. Make a sine wave from them, "
    "move it into the range 0 to 1, and multiply.",
    praise="Try `play(tremolo(tone(1000), 20, fs))`, a passable telephone. Then try 200 pulses: "
    "they come too fast to follow, and you hear new pitches instead.",
)
def tremolo(audio: np.ndarray, pulses: float, rate: int) -> np.ndarray:
    t = np.arange(len(audio)) / rate
    shape = 0.5 + 0.5 * np.sin(2 * np.pi * pulses * t)
    return audio * shape


def _test_set_level(answer: Answer) -> None:
    sine = 0.3 * np.sin(np.arange(2000) / 7)
    noise = np.random.default_rng(0).normal(0, 0.01, 3000)
    for audio, target in ((sine, -20), (noise, -6), (noise + 0.02, -35)):
        result = _like(audio, answer(audio.copy(), target))
        size = _rms(result)
        expect(np.isfinite(size) and size > 0, f"The RMS of your result is {size}.")
        expect(
            np.allclose(result / size, audio / _rms(audio), atol=1e-4),
            "The shape of the wave has changed. Multiply every sample by one positive number.",
        )
        level = 20 * np.log10(size)
        if abs(20 * np.log10(np.abs(result).max()) - target) < 0.01:
            advice = "You set the peak to that level. Set the RMS."
        elif (
            min(abs(level - 2 * target), abs(level - 2 * target + 20 * np.log10(_rms(audio))))
            < 0.01
        ):
            advice = "Decibels of RMS use 20, not 10."
        elif abs(level - 20 * np.log10(_rms(audio)) - target) < 0.01:
            advice = "You changed the level by that much. Allow for the level that it began at."
        else:
            advice = f"That is an RMS of {size:.4f}, and it should be {10 ** (target / 20):.4f}."
        expect(
            abs(level - target) < 0.01,
            f"Asked for {target} dBFS, you returned {level:.1f} dBFS. {advice}",
        )


@exercise(
    test=_test_set_level,
    hint="Undo the formula: a level of L dBFS is an RMS of `10 ** (L / 20)`. Divide the audio by "
    "the RMS that it has, and multiply by the RMS that you want.",
    praise="Adding decibels is multiplying samples. That is why a logarithm will be so handy in "
    "lesson 02: it turns the recording volume into a mere offset.",
)
def set_level(audio: np.ndarray, level_db: float) -> np.ndarray:
    current = np.sqrt(np.mean(audio**2))
    wanted = 10 ** (level_db / 20)
    return audio * wanted / current


def _test_alias_frequency(answer: Answer) -> None:
    mirror = "Between half the rate and the rate, a tone is mirrored: it falls as the input rises."
    repeats = "The pattern repeats every `rate` hertz, so take the remainder first."
    for frequency, rate, wanted, advice in (
        (1000, 8000, 1000, "A tone below the Nyquist frequency is stored as it is."),
        (5000, 8000, 3000, mirror),
        (4200, 4410, 210, mirror),
        (9000, 8000, 1000, repeats),
        (23000, 8000, 1000, repeats),
        (16000, 8000, 0, repeats),
        (1102.25, 2205, 1102.25, "The Nyquist frequency is `rate / 2`, with no rounding."),
    ):
        heard = answer(frequency, rate)
        expect(
            abs(heard - wanted) < 1e-6,
            f"{frequency} Hz sampled at {rate} Hz becomes {wanted} Hz, not {heard:g}. {advice}",
        )


@exercise(
    test=_test_alias_frequency,
    hint="The zigzag repeats every `rate` hertz, so start with `frequency % rate`. If that is "
    "above half the rate, how far is it from the rate?",
    praise="Endless frequencies share each answer, which is why no function can go the other way.",
)
def alias_frequency(frequency: float, rate: float) -> float:
    remainder = frequency % rate
    return min(remainder, rate - remainder)


def _test_to_int16(answer: Answer) -> None:
    for sample, wanted, advice in (
        (0.75, 24576, "Multiply by 32,768 before you convert."),
        (-1.0, -32768, "Multiply by 32,768, and allow -32,768."),
        (100.8 / 32768, 101, "`astype` cuts the fraction off. Round first."),
        (-100.8 / 32768, -101, "Round to the nearest whole number."),
        (100.2 / 32768, 100, "Round to the nearest whole number."),
        (1.0, 32767, "32,768 does not fit in an int16. Clip to 32,767 before you convert."),
        (1.5, 32767, "Clip before you convert."),
        (-1.5, -32768, "Clip at both ends before you convert."),
    ):
        audio = np.array([0.0, sample])
        result = _like(audio, answer(audio.copy()))
        expect(result.dtype == np.int16, f"The result is {result.dtype}. Use `.astype(np.int16)`.")
        expect(
            result[1] == wanted, f"{sample:.6g} should become {wanted}, not {result[1]}. {advice}"
        )


@exercise(
    test=_test_to_int16,
    hint="Four steps, in this order: multiply, `np.round`, `np.clip`, `.astype(np.int16)`.",
    praise="Without the clip, +1.0 typically wraps round to -32,768: the highest sample becomes "
    "the lowest, and you hear a crack.",
)
def to_int16(audio: np.ndarray) -> np.ndarray:
    whole = np.round(audio * 32768)
    return np.clip(whole, -32768, 32767).astype(np.int16)

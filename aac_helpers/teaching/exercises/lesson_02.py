"""Exercises of lesson 02: from spectrum to log-Mel."""

import numpy as np

from aac_helpers.teaching.exercises import Answer, exercise, expect


def _test_strongest_frequency(answer: Answer) -> None:
    for hertz, sample_rate, length, phase in [
        (440, 8000, 2000, 0.0),
        (1250, 44_100, 882, np.pi / 2),
        (3000, 16_000, 4000, np.pi),
    ]:
        angle = 2 * np.pi * np.arange(length) / sample_rate
        got = answer(0.5 * np.cos(hertz * angle + phase) + 0.2 * np.cos(200 * angle), sample_rate)
        expect(np.ndim(got) == 0, f"Return one number, not an array of shape {np.shape(got)}.")
        expect(
            not np.isclose(got, hertz * length / sample_rate),
            f"{got:g} is the number of the bin. Turn it into hertz: the tone is at {hertz} Hz.",
        )
        expect(
            not np.isclose(got, 200),
            f"You chose a weak tone at 200 Hz over a strong one at {hertz} Hz with another phase. "
            "Compare magnitudes, `np.abs(spectrum)`, so that both probes count.",
        )
        expect(
            np.isclose(got, hertz),
            f"For {length} samples at {sample_rate} Hz the strongest tone is at {hertz} Hz, not "
            f"{got:g} Hz. The bins of `np.fft.rfft` are {sample_rate} / {length} Hz apart.",
        )


@exercise(
    test=_test_strongest_frequency,
    hint="`np.argmax` of the magnitudes gives a bin number k. Which frequency does bin k probe?",
    praise="A guitar tuner could start like this. It can be out by half a bin, so it would need a "
    "long stretch of sound to be precise.",
)
def strongest_frequency(signal: np.ndarray, sample_rate: int) -> float:
    k = np.argmax(np.abs(np.fft.rfft(signal)))
    return float(k * sample_rate / len(signal))


def _test_spectrogram_shape(answer: Answer) -> None:
    for samples, length, hop in [(44_100, 1024, 512), (5120, 1024, 512), (16_050, 400, 160)]:
        got = answer(samples, length, hop)
        frames, bins = spectrogram_shape(samples, length, hop)
        case = f"For {samples} samples, N = {length} and H = {hop}"
        expect(np.shape(got) == (2,), f"Return two numbers, (frames, bins), not {got!r}.")
        expect(tuple(got) != (bins, frames), "Frames come first in this course: (frames, bins).")
        expect(
            got[1] == bins,
            f"{case} there are {bins} bins, not {got[1]}. They run from 0 to N / 2, both included.",
        )
        expect(
            got[0] != 1 + (samples - length) // hop,
            f"{case} there are {frames} frames. {got[0]} would be right without the padding, "
            "which adds N / 2 zeros at each end.",
        )
        expect(
            got[0] == frames,
            f"{case} there are {frames} frames, not {got[0]}. One is centred on sample 0, and "
            "every whole hop adds another.",
        )


@exercise(
    test=_test_spectrogram_shape,
    hint="Frames are centred on samples 0, H, 2H and so on, up to and including `samples`. "
    "`//` counts whole hops.",
    praise="The hop alone sets the number of frames, and the window length alone the number of "
    "bins. Clotho's clips of 15 to 30 s give 1,292 to 2,584 frames.",
)
def spectrogram_shape(samples: int, length: int, hop: int) -> tuple[int, int]:
    return 1 + samples // hop, length // 2 + 1


def _test_shortest_window(answer: Answer) -> None:
    for gap_hz, sample_rate in [(100, 44_100), (5, 44_100), (300, 16_000), (46.875, 16_000)]:
        got, best = answer(gap_hz, sample_rate), shortest_window(gap_hz, sample_rate)
        expect(got >= 1 and np.log2(float(got)) % 1 == 0, f"{got} is not a power of two.")
        apart = (
            f"With N = {got} at {sample_rate} Hz, tones {gap_hz} Hz apart are "
            f"{gap_hz * got / sample_rate:.2f} bins apart"
        )
        expect(got >= best, f"{apart}. That window is too short: they need at least 3.")
        expect(got == best, f"{apart}. That is longer than needed: {best} already gives 3 or more.")


@exercise(
    test=_test_shortest_window,
    hint="Start at 1, and keep doubling while three bins, `3 * sample_rate / length`, are wider "
    "than the gap.",
    praise="A guitar's two lowest notes are 5 Hz apart, and take 32,768 samples: three quarters of "
    "a second. A captioner says 'a guitar plays', and can do without the notes.",
)
def shortest_window(gap_hz: float, sample_rate: int) -> int:
    length = 1
    while 3 * sample_rate / length > gap_hz:
        length *= 2
    return length


def _test_log_mel_after_gain(answer: Answer) -> None:
    loud, faint = np.array([[1.0, 20.0], [0.5, 3.0]]), np.array([[0.0, 1e-6], [1e-7, 2.0]])
    for power, gain in [(loud, 3.0), (loud, 0.1), (faint, 10.0), (faint, 0.5)]:
        before, after = np.log(power + 1e-6), np.log(gain**2 * power + 1e-6)
        got = np.asarray(answer(before.copy(), gain))
        expect(got.shape == power.shape, f"The shape should stay {power.shape}, not {got.shape}.")
        expect(
            not np.allclose(got, np.log(gain * power + 1e-6), atol=1e-3),
            f"Power is amplitude squared: a gain of {gain:g} multiplies it by {gain**2:g}.",
        )
        worst = np.unravel_index(np.argmax(np.abs(got - after)), got.shape)
        advice = (
            "Loud bands are right, but the floor of 1e-6 is not sound, and the gain must not "
            "change it. Take it off first, and put it back afterwards."
            if power is faint
            else "Undo the logarithm with `np.exp`, scale the power, and take `np.log` again."
        )
        expect(
            np.allclose(got, after, atol=1e-3),
            f"A gain of {gain:g} should turn {before[worst]:.2f} into {after[worst]:.2f}, not "
            f"{got[worst]:.2f}. {advice}",
        )


@exercise(
    test=_test_log_mel_after_gain,
    hint="Work backwards to the Mel power: undo the logarithm, then the floor. What does "
    "multiplying the samples by `gain` do to power?",
    praise="Well above the floor this just adds 2 ln(gain) to every value. A louder recording is "
    "the same picture, evenly brighter.",
)
def log_mel_after_gain(features: np.ndarray, gain: float) -> np.ndarray:
    power = np.maximum(np.exp(features) - 1e-6, 0)
    return np.log(gain**2 * power + 1e-6)

"""Opposite phase and constant offsets, in files, arrays and live chunks."""

import numpy as np
import pytest

import aac_helpers as aac
from aac_helpers.audio.levels import is_silent
from aac_helpers.audio.windows import windows
from tests.audio_files import tone, write_audio

NOISES = np.random.default_rng(0).normal(0, 0.3 / 2**0.5, (3, 88_200)).astype("f")


@pytest.mark.parametrize("sound", [tone(), NOISES[2]], ids=["tone", "hiss"])
@pytest.mark.parametrize("others", [NOISES[:2], NOISES[:1]], ids=["own noise", "shared noise"])
@pytest.mark.parametrize(("decibels", "offset"), [(-9, 0), (-4, 0), (-90, 0.5), (-9, 0.5)])
def test_opposite_phase_survives_noise_and_offsets(sound, others, decibels, offset):
    stereo = np.stack([sound, -sound]) + others * 10 ** (decibels / 20) + offset
    assert abs(aac.to_mono(stereo) @ sound) / (sound @ sound) == pytest.approx(1, abs=0.05)


def test_channels_that_are_unrelated_or_only_delayed_are_averaged():
    for pair in (NOISES[:2], np.stack([tone(), np.roll(tone(), 39)])):
        np.testing.assert_array_equal(aac.to_mono(pair), pair.mean(axis=0))


def test_a_change_of_phase_is_followed_without_a_click_in_files_and_arrays_alike(tmp_path):
    sound, time = tone(50, seconds=30), np.linspace(0, 30, 30 * 44_100)
    # In phase, then opposite with each channel the louder in turn, then in phase again.
    gain = np.interp(time, [8, 9, 12, 15, 18, 21, 22], [1, -0.9, -1.1, -0.9, -1.1, -0.9, 1])
    stereo = np.column_stack([sound, sound * gain]).astype("f")
    mono = aac.to_mono(stereo)
    assert np.abs(np.diff(mono)).max() < 1.3 * np.abs(np.diff(sound)).max()
    np.testing.assert_allclose(mono[441_000:882_000], sound[441_000:882_000], atol=1e-6)
    path = write_audio(tmp_path / "a.wav", stereo, subtype="FLOAT")
    np.testing.assert_array_equal(aac.read_audio(path), mono)


@pytest.mark.parametrize("rate", [8000, 44_100, 48_000])
def test_an_offset_is_still_silence_at_another_rate(tmp_path, rate):
    quiet = np.random.default_rng(0).normal(0.05, 2**-15, 4 * rate).astype("f")
    converted = aac.resample(quiet, rate, 22_050)
    assert len(converted) == 88_200 and is_silent(converted, 22_050)
    for sounds in ([quiet, tone(rate=rate) + 0.05, quiet], [tone(rate=rate), -quiet, -quiet]):
        path = write_audio(tmp_path / "a.flac", np.concatenate(sounds), rate)
        heard = list(windows(aac.stream_audio(path, sample_rate=22_050), 22_050, 0))
        assert len(heard) == 10 and is_silent(heard[-1], 22_050)
        assert is_silent(heard[0], 22_050) == (sounds[0] is quiet)


def test_an_offset_is_captioned_as_silence_however_it_comes(tmp_path):
    offset = np.full((88_200, 2), 0.05)
    (live,) = aac.stream_captions(np.array_split(offset, 7), tagger="builtin")
    given = [offset, write_audio(tmp_path / "a.flac", offset)]
    captions = [live.caption, *(aac.caption(one, tagger="builtin") for one in given)]
    assert all("silence" in caption for caption in captions)


def test_samples_too_large_to_compute_with_are_refused():
    with pytest.raises(aac.AacError, match="absurdly large"):
        aac.to_mono(np.full((2, 100), 3e38, "f"))

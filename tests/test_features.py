from itertools import product
from threading import get_ident

import librosa
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aac_helpers import AacError, LogMelSettings, log_mel, log_mel_files, synthesise
from aac_helpers.inputs import log_mels
from aac_helpers.progress import map_in_threads
from tests.audio_files import tone, write_audio
from tests.textbook import librosa_log_mel


@pytest.mark.parametrize(("seconds", "frames"), [(15, 1292), (30, 2584)])
@pytest.mark.parametrize(("rate", "channels"), [(44_100, 1), (48_000, 2)])
def test_files_equal_librosa(cache, tmp_path, seconds, frames, rate, channels):
    sounds = [synthesise(kind, seconds * rate / 44_100) for kind in ("rain", "siren")[:channels]]
    path = write_audio(tmp_path / "a.wav", np.column_stack(sounds), rate)
    features = log_mel_files([path])[0]
    assert features.shape == (frames, 64)
    np.testing.assert_allclose(features, librosa_log_mel(path), atol=1e-3)


@given(st.integers(1024, 80_000), st.integers(100, 1024), st.sampled_from([20, 64]))
def test_any_length_and_settings_equal_librosa(samples, hop, bands):
    audio = np.random.default_rng(samples).normal(0, 0.1, samples).astype("f")
    power = librosa.feature.melspectrogram(
        y=audio, sr=44_100, n_fft=1024, hop_length=hop, n_mels=bands, window="hann"
    )
    ours = log_mel(audio, LogMelSettings(hop=hop, bands=bands, window="hann"))
    np.testing.assert_allclose(ours, np.log(power + 1e-6).T, atol=1e-3)


def test_the_cache_is_keyed_by_content_and_settings(cache, tmp_path, monkeypatch):
    computed = []
    monkeypatch.setattr(log_mels, "log_mel_of_mono", lambda *a: computed.append(1) or log_mel(*a))
    path = write_audio(tmp_path / "a.wav", tone())
    first = log_mel_files([path])[0]
    path = path.rename(tmp_path / "b.wav")
    np.testing.assert_array_equal(log_mel_files([path])[0], first)
    assert len(computed) == 1

    assert log_mel_files([path], LogMelSettings(bands=32))[0].shape[1] == 32
    assert not np.allclose(log_mel_files([write_audio(path, tone(880))])[0], first)
    assert len(computed) == 3


def test_a_bad_file_is_named_and_leaves_nothing_in_the_cache(cache, tmp_path):
    (tmp_path / "bad.wav").write_text("not audio")
    with pytest.raises(AacError, match=r"bad\.wav: not an audio file"):
        log_mel_files([tmp_path / "bad.wav"])
    assert not [path for path in cache.rglob("*") if path.is_file()]


def test_threads_within_threads_keep_their_order_and_start_no_more():
    def row(number):
        return map_in_threads(lambda n: (number, n, get_ident()), range(3))

    rows = map_in_threads(row, range(4))
    assert [one[:2] for row in rows for one in row] == list(product(range(4), range(3)))
    assert all(len({one[2] for one in row}) == 1 for row in rows)

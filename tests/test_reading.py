import numpy as np
import pytest

from aac_helpers import AacError, read_audio, to_mono
from aac_helpers.audio import reading
from aac_helpers.audio.levels import is_silent
from aac_helpers.audio.windows import windows
from tests.audio_files import tone, write_audio


def assert_is_the_tone(audio, seconds=2.0):
    assert audio.dtype == np.float32
    assert len(audio) / 44_100 == pytest.approx(seconds, abs=0.08)
    assert np.abs(np.fft.rfft(audio)).argmax() * 44_100 / len(audio) == pytest.approx(440, abs=1)
    assert audio[4000:-4000].std() == pytest.approx(0.3 / 2**0.5, rel=0.07)


@pytest.mark.parametrize("suffix", [".wav", ".flac", ".ogg", ".mp3", ".m4a", ".webm", ".aiff"])
@pytest.mark.parametrize(("rate", "channels"), [(44_100, 1), (16_000, 2), (96_000, 2)])
def test_every_format_rate_and_channel_count_gives_the_same_sound(tmp_path, suffix, rate, channels):
    samples = np.column_stack([tone(rate=rate)] * channels)
    assert_is_the_tone(read_audio(write_audio(tmp_path / f"a{suffix}", samples, rate)))


@pytest.mark.parametrize("subtype", ["PCM_U8", "PCM_24", "PCM_32", "FLOAT", "DOUBLE", "ULAW"])
def test_every_kind_of_wav(tmp_path, subtype):
    assert_is_the_tone(read_audio(write_audio(tmp_path / "a.wav", tone(), subtype=subtype)))


@pytest.mark.parametrize("channels", [3, 6, 8, 16])
def test_many_channels(tmp_path, channels):
    samples = np.column_stack([tone()] * channels)
    assert_is_the_tone(read_audio(write_audio(tmp_path / "a.wav", samples)))


def test_stereo_in_opposite_phase_is_not_silence(tmp_path):
    samples = np.column_stack([tone(), -tone()])
    assert_is_the_tone(read_audio(write_audio(tmp_path / "a.wav", samples)))


@pytest.mark.parametrize("name", ["a.MP3", "no extension", " é (1); #50%d&.wav", "http:x.wav"])
def test_the_name_does_not_matter(tmp_path, name):
    assert_is_the_tone(read_audio(write_audio(tmp_path / "a.flac", tone()).rename(tmp_path / name)))


@pytest.mark.parametrize(
    ("name", "options"),
    [("a.webm", {"live": "1"}), ("a.mp3", {"write_xing": "0"}), ("a.aac", {})],
)
def test_recordings_that_state_no_length_are_whole(tmp_path, name, options):
    # The silent start makes a length guessed from the first packets far too long.
    samples = np.concatenate([np.zeros(88_200), np.random.default_rng(0).normal(0, 0.1, 220_500)])
    audio = read_audio(write_audio(tmp_path / name, samples, options=options))
    assert len(audio) / 44_100 == pytest.approx(7, abs=0.1)


def test_a_wav_written_to_a_pipe_is_whole(tmp_path):
    content = bytearray(write_audio(tmp_path / "a.wav", tone()).read_bytes())
    content[4:8] = content[40:44] = b"\xff" * 4
    (tmp_path / "a.wav").write_bytes(content)
    assert_is_the_tone(read_audio(tmp_path / "a.wav"))


def assert_refused(path, cause):
    with pytest.raises(AacError, match=cause) as caught:
        read_audio(path)
    assert str(caught.value).startswith(f"{path}: ")
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize("suffix", [".wav", ".flac", ".ogg", ".mp3", ".m4a", ".webm"])
def test_a_cut_off_download_is_refused(tmp_path, suffix):
    path = write_audio(tmp_path / f"a{suffix}", np.random.default_rng(0).normal(0, 0.1, 220_500))
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    assert_refused(path, "cut off|damaged")


@pytest.mark.parametrize("suffix", [".wav", ".mp3", ".m4a", ".flac", ".m3u8"])
@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"<html>Not found</html>" * 50, "not an audio file"),
        (np.random.default_rng(0).bytes(50_000), "not an audio file"),
        (b"#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\nb.mp3\n#EXT-X-ENDLIST\n", "not an audio"),
    ],
    ids=["empty", "text", "random", "playlist"],
)
def test_what_is_not_audio_is_named_with_its_cause(tmp_path, suffix, content, cause):
    write_audio(tmp_path / "b.mp3", tone(seconds=0.2))
    (tmp_path / f"a{suffix}").write_bytes(content)
    assert_refused(tmp_path / f"a{suffix}", cause)


def test_other_bad_files(tmp_path, monkeypatch):
    assert_refused(tmp_path / "missing.wav", "no such file")
    assert_refused(tmp_path, "not a file")
    assert_refused(write_audio(tmp_path / "none.wav", np.zeros(0)), "no audio samples")
    assert_refused(write_audio(tmp_path / "nan.wav", tone() * np.nan, subtype="FLOAT"), "NaN")
    monkeypatch.setattr(reading, "MAX_SECONDS", 1)
    assert_refused(write_audio(tmp_path / "long.wav", tone()), "longer than the limit")


@pytest.mark.parametrize("suffix", [".flac", ".m4a", ".mp3"])
def test_a_recording_of_exactly_the_limit_is_read(tmp_path, suffix):
    path = write_audio(tmp_path / f"a{suffix}", np.resize(tone(), 20 * 44_100))
    assert sum(map(len, reading.stream_audio(path, max_seconds=20))) >= 20 * 44_100


def test_arrays_of_any_layout_and_type_become_the_same_mono():
    stereo = np.column_stack([tone(), tone() / 2])
    for samples in (stereo, stereo.T, (stereo * 32768).astype(np.int16), stereo.tolist()):
        np.testing.assert_allclose(to_mono(samples), tone() * 0.75, atol=1e-4)
    for bad in ([], np.zeros((2, 2, 2)), ["a"], [np.inf], np.zeros((100, 64))):
        with pytest.raises(AacError):
            to_mono(bad)


def test_windows_lose_nothing_and_leave_no_scrap():
    samples = np.arange(104, dtype="f")
    for blocks in (np.array_split(samples, 17), [samples]):
        cut = list(windows(blocks, 25, 5))
        assert [len(one) for one in cut] == [25, 25, 25, 29]
        np.testing.assert_array_equal(np.concatenate(cut), samples)


def test_silence_allows_dither_and_offset_but_not_a_quiet_click():
    dither = np.random.default_rng(0).normal(0.1, 2**-15, 441_000).astype("f")
    assert is_silent(dither, 44_100)
    dither[1000:1400] += tone(seconds=400 / 44_100, amplitude=0.005)
    assert not is_silent(dither, 44_100)


def test_mp3s_joined_end_to_end_or_with_a_stray_tag_are_read(tmp_path):
    mono = write_audio(tmp_path / "a.mp3", tone(), options={"write_xing": "0"}).read_bytes()
    stereo = np.column_stack([tone(rate=48_000)] * 2)
    stereo = write_audio(tmp_path / "b.mp3", stereo, 48_000).read_bytes()
    (tmp_path / "c.mp3").write_bytes(mono + stereo + b"LYRICSBEGIN" * 20)
    assert len(read_audio(tmp_path / "c.mp3")) / 44_100 == pytest.approx(4, abs=0.2)


@pytest.mark.parametrize("suffix", [".wav", ".flac", ".ogg", ".mp3", ".m4a", ".webm"])
def test_any_damage_gives_samples_or_one_line_but_never_a_traceback(tmp_path, suffix):
    path = write_audio(tmp_path / f"a{suffix}", tone(seconds=0.5))
    clean, rng = np.frombuffer(path.read_bytes(), np.uint8), np.random.default_rng(0)
    for reach in [60, 600, len(clean)] * 50:
        damaged = clean.copy()
        damaged[rng.integers(min(reach, len(clean)), size=4)] = rng.integers(256, size=4)
        path.write_bytes(damaged.tobytes())
        try:
            assert np.isfinite(read_audio(path)).all()
        except AacError as error:
            assert str(error).startswith(f"{path}: ") and "\n" not in str(error)

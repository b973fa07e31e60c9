"""We hear what a media player plays, at the times when it plays it."""

import av
import numpy as np
import pytest
import soundfile

from aac_helpers import read_audio
from aac_helpers.audio.reading import SUFFIXES
from tests.audio_files import tone, write_audio, write_timed
from tests.test_reading import assert_is_the_tone, assert_refused

TONE = tone(rate=48_000)
NOISE = np.random.default_rng(0).normal(0, 0.1, 5 * 48_000).astype("f")
CODECS = {".webm": "libopus", ".ogg": "libopus", ".wma": "wmav2", ".mpg": "mp2", ".ac3": "ac3"}
CODECS |= {".avi": "libmp3lame", ".mp3": "libmp3lame", ".eac3": "eac3", ".wv": "wavpack"}
NOTES = b"LIST" + (2004).to_bytes(4, "little") + b"INFO" + b"notes" * 400


def write(path, pieces, **options):
    return write_timed(path, [pieces], codec=CODECS.get(path.suffix, "aac"), **options)


def sounding(path):
    """The seconds at which the sound starts and stops, in turn."""
    audio = read_audio(path)
    loud = audio[: len(audio) // 441 * 441].reshape(-1, 441).std(axis=1) > 0.05
    return np.flatnonzero(np.diff(np.r_[0, loud, 0])) / 100


@pytest.mark.parametrize("suffix", [".mp4", ".mkv"])
@pytest.mark.parametrize("default", [0, 1, 2])
def test_the_default_track_is_heard(tmp_path, suffix, default):
    tracks = [[(0, TONE * (number == default))] for number in range(3)]
    assert_is_the_tone(read_audio(write_timed(tmp_path / f"a{suffix}", tracks, default=default)))


@pytest.mark.parametrize("suffix", [".mp4", ".mov", ".mkv", ".ts"])
def test_a_videos_sound_can_start_late_pause_and_end_early(tmp_path, suffix):
    path = write(tmp_path / f"a{suffix}", [(12, TONE), (14.5, TONE)], picture=20)
    assert sounding(path) == pytest.approx([12, 14, 14.5, 16.5], abs=0.06)


@pytest.mark.parametrize("suffix", [".m4a", ".mka", ".webm", ".ts", ".flv"])
@pytest.mark.parametrize("start", [0, 5000])
def test_sound_alone_starts_at_once_and_keeps_its_pauses(tmp_path, suffix, start):
    path = write(tmp_path / f"a{suffix}", [(start, TONE), (start + 3, TONE)])
    assert sounding(path) == pytest.approx([0, 2, 3, 5], abs=0.06)


@pytest.mark.parametrize("suffix", [".ogg", ".wma"])
def test_a_piece_of_a_long_broadcast_is_not_too_long(tmp_path, suffix):
    assert_is_the_tone(read_audio(write(tmp_path / f"a{suffix}", [(5000, TONE)])))


def test_a_browsers_jitter_adds_no_silence(tmp_path):
    late = np.abs(np.arange(100) % 10 - 5) * 0.012
    pieces = [(at * 0.02 + late[at], piece) for at, piece in enumerate(np.split(TONE, 100))]
    steady = read_audio(write(tmp_path / "steady.webm", [(0, TONE)]))
    np.testing.assert_array_equal(read_audio(write(tmp_path / "a.webm", pieces)), steady)


def test_an_absurd_jump_is_refused_or_is_a_broadcasts_new_clock(tmp_path):
    pieces = [(0, TONE), (40_000, TONE)]
    assert_refused(write(tmp_path / "a.mkv", pieces, picture=1), "an hour of gaps")
    assert len(read_audio(write(tmp_path / "a.ts", pieces))) / 44_100 == pytest.approx(4, abs=0.1)


@pytest.mark.parametrize("suffix", [".m4a", ".mka", ".mp3", ".wma", ".ogg"])
def test_a_long_lead_in_is_neither_missing_sound_nor_a_pause(tmp_path, suffix):
    path = write(tmp_path / f"a{suffix}", [(0, tone(rate=8000))], rate=8000)
    start, stop = sounding(path)
    assert start < 0.14 and stop - start == pytest.approx(2, abs=0.1)


@pytest.mark.parametrize("suffix", [".avi", ".ts", ".mpg", ".flv", ".ac3", ".eac3", ".wv"])
def test_more_formats(tmp_path, suffix):
    assert suffix in SUFFIXES
    assert_is_the_tone(read_audio(write(tmp_path / f"a{suffix}", [(0, TONE)])))


@pytest.mark.parametrize("subtype", ["PCM_16", "PCM_24", "PCM_32", "FLOAT", "DOUBLE"])
@pytest.mark.parametrize(
    ("kind", "endian"), [("WAV", "BIG"), ("AU", None), ("W64", None), ("RF64", None), ("CAF", None)]
)
def test_plain_samples_are_read_in_any_wrapping_unless_cut_off(tmp_path, kind, endian, subtype):
    path = tmp_path / "a"
    soundfile.write(path, np.column_stack([tone()] * 2), 44_100, subtype, endian, kind)
    np.testing.assert_allclose(read_audio(path), tone(), atol=1e-4)
    path.write_bytes(path.read_bytes()[:100_000])
    assert_refused(path, "cut off")


@pytest.mark.parametrize("subtype", ["PCM_U8", "PCM_16", "PCM_24", "FLOAT", "ULAW", "IMA_ADPCM"])
@pytest.mark.parametrize("stated", [0, 8192, 0xFFFF_FFFF, None])
@pytest.mark.parametrize("notes", [b"", NOTES], ids=["plain", "notes"])
def test_a_wav_is_read_to_its_true_end(tmp_path, subtype, stated, notes):
    path = write_audio(tmp_path / "a.wav", np.column_stack([tone()] * 2), subtype=subtype)
    whole, content = read_audio(path), bytearray(path.read_bytes())
    if stated is not None:
        at = content.index(b"data") + 4
        content[4:8] = content[at : at + 4] = stated.to_bytes(4, "little")
    path.write_bytes(content + notes)
    np.testing.assert_array_equal(read_audio(path), whole)


@pytest.mark.parametrize(
    ("kind", "before", "order"),
    [("AIFF", b"SSND", "big"), ("CAF", b"data\0\0\0\0", "big"), ("AU", b".snd\0\0\0\x18", "big")],
)
def test_other_headers_can_state_too_little(tmp_path, kind, before, order):
    soundfile.write(path := tmp_path / "a", tone(), 44_100, format=kind)
    content = bytearray(path.read_bytes())
    at = content.index(before) + len(before)
    content[at : at + 4] = (4000).to_bytes(4, order)
    path.write_bytes(content)
    assert_is_the_tone(read_audio(path))


@pytest.mark.parametrize(
    "extra", [bytes(5000), b"ID3" + NOISE.tobytes(), b"iXML" + NOTES[4:]], ids=len
)
def test_padding_and_tags_after_a_wav_are_not_sound(tmp_path, extra):
    path = write_audio(tmp_path / "a.wav", tone())
    path.write_bytes(path.read_bytes() + extra)
    assert len(read_audio(path)) == 88_200


def picture_tag():
    size = bytes(60_000 >> shift & 127 for shift in (21, 14, 7, 0))
    return b"ID3\3\0\0" + size + np.random.default_rng(0).bytes(60_000)


@pytest.mark.parametrize("between", [b"", b"TAG" + bytes(125), b"junk" * 9, picture_tag()], ids=len)
@pytest.mark.parametrize("options", [{}, {"write_xing": "0", "id3v2_version": "0"}])
def test_any_number_of_mp3s_can_be_joined(tmp_path, between, options):
    path = write_audio(tmp_path / "a.mp3", tone(seconds=1), options=options)
    path.write_bytes((path.read_bytes() + between) * 12)
    times = sounding(path)
    assert times[1::2] - times[::2] == pytest.approx([1] * 12, abs=0.04)


@pytest.mark.parametrize("suffix", [".ogg", ".wav"])
def test_joined_files_can_differ_in_rate_and_channels(tmp_path, suffix):
    parts = [
        write_audio(tmp_path / f"{rate}{suffix}", np.column_stack([tone(rate=rate)] * n), rate)
        for rate, n in [(44_100, 1), (16_000, 2), (48_000, 1)]
    ]
    (tmp_path / "all").write_bytes(b"".join(part.read_bytes() for part in parts))
    expected = np.concatenate([read_audio(part) for part in parts])
    np.testing.assert_array_equal(read_audio(tmp_path / "all"), expected)


@pytest.mark.parametrize(
    ("name", "picture"),
    [*((f"a.{one}", 0) for one in ["ogg", "webm", "m4a", "mp3", "wma"]), ("a.mkv", 5)],
)
@pytest.mark.parametrize("harm", ["hole", "cut"])
def test_lost_bytes_are_not_taken_for_a_pause(tmp_path, name, picture, harm):
    path = write(tmp_path / name, [(0, NOISE)], picture=picture)
    content = path.read_bytes()
    fifth = len(content) // 5
    rest = bytes(fifth) + content[3 * fifth :] if harm == "hole" else b""
    path.write_bytes(content[: 2 * fifth] + rest)
    assert_refused(path, "cut off|damaged")


def test_what_we_do_not_read_is_unsupported_and_not_damaged(tmp_path):
    soundfile.write(tmp_path / "a.voc", tone(), 44_100)
    (tmp_path / "a.mid").write_bytes(b"MThd\0\0\0\6\0\0\0\1\0\x60MTrk\0\0\0\4\0\xff\x2f\0")
    content = write_audio(tmp_path / "a.wav", tone()).read_bytes()
    (tmp_path / "codec.wav").write_bytes(content[:20] + b"\x99\x77" + content[22:])
    (tmp_path / "int64.wav").write_bytes(content[:32] + b"\x08\0\x40\0" + content[36:])
    for name in ("a.voc", "a.mid", "codec.wav", "int64.wav"):
        assert_refused(tmp_path / name, r"^(?!.*: .*damaged).*: .*unsupported")


def test_a_list_of_other_files_is_not_followed(tmp_path):
    write_audio(tmp_path / "b.wav", tone())
    (tmp_path / "a.wav").write_text("ffconcat version 1.0\nfile b.wav\n")
    with av.open(str(tmp_path / "a.wav")) as followed:
        assert followed.streams.audio
    assert_refused(tmp_path / "a.wav", "unsupported")


def test_the_part_of_an_opus_file_that_players_skip_is_not_missing(tmp_path):
    plain, path = write(tmp_path / "plain.ogg", [(0, TONE)]), tmp_path / "a.ogg"
    with av.open(str(plain)) as source, av.open(str(path), "w") as target:
        track = target.add_stream_from_template(source.streams[0])
        header = track.codec_context.extradata
        track.codec_context.extradata = header[:10] + (24_000).to_bytes(2, "little") + header[12:]
        for packet in list(source.demux())[:-1]:
            packet.stream = track
            target.mux(packet)
    assert_is_the_tone(read_audio(path), seconds=1.5)


def test_a_frame_that_is_rescued_from_stray_bytes_is_the_same_every_time(tmp_path):
    path = write_audio(tmp_path / "a.mp3", NOISE, options={"write_xing": "0"})
    content = path.read_bytes()
    path.write_bytes(content[:9000] + b"junk" * 200 + content[9500:])
    assert len({read_audio(path).tobytes() for _ in range(10)}) == 1

"""Writing audio files of every kind, for tests."""

import av
import numpy as np
import soundfile

_CODECS = {".m4a": "aac", ".webm": "libopus", ".aac": "aac", ".mp3": "libmp3lame"}


def tone(hertz=440.0, seconds=2.0, rate=44_100, amplitude=0.3):
    return (amplitude * np.sin(2 * np.pi * hertz * np.arange(round(seconds * rate)) / rate)).astype(
        "f"
    )


def write_audio(path, samples, rate=44_100, *, subtype=None, options=None):
    """`samples` is (samples,) or (samples, channels). The suffix picks the format."""
    if path.suffix not in _CODECS:
        soundfile.write(path, samples, rate, subtype)
        return path
    channels = np.ascontiguousarray(np.atleast_2d(samples.T), np.float32)
    layout = "mono" if len(channels) == 1 else "stereo"
    stream_rate = {".webm": 48_000, ".mp3": min(rate, 48_000)}.get(path.suffix, rate)
    with av.open(str(path), "w", options=options) as container:
        stream = container.add_stream(_CODECS[path.suffix], rate=stream_rate, layout=layout)
        frame = av.AudioFrame.from_ndarray(channels, format="fltp", layout=layout)
        frame.rate, frame.pts = rate, 0
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return path


def write_mp3(path, samples, rate=44_100, bit_rate=128_000):
    """Through libsndfile, since PyAV 19's encoder can fail at this bit rate."""
    level = (320_000 - bit_rate) / 288_000  # from 320 kbit/s at 0 to 32 at 1
    soundfile.write(path, samples, rate, bitrate_mode="CONSTANT", compression_level=level)
    return path


def write_timed(path, tracks, *, codec="aac", rate=48_000, picture=0, default=None):
    """Each track is a list of (start, samples). `picture` is the seconds of video beside them."""
    with av.open(str(path), "w") as container:
        if picture:
            video = container.add_stream("mpeg4", rate=5, width=32, height=32)
        streams = [
            container.add_stream(codec, rate=rate, layout="mono", bit_rate=48_000) for _ in tracks
        ]
        for number, stream in enumerate(streams):
            stream.disposition = av.stream.Disposition.default.value * (number == default)
        packets = []
        for number in range(5 * picture):
            frame = av.VideoFrame.from_ndarray(np.zeros((32, 32, 3), np.uint8))
            frame.pts = number
            packets += video.encode(frame)
        packets += video.encode(None) if picture else []
        for stream, pieces in zip(streams, tracks, strict=True):
            samples = np.concatenate([piece for _, piece in pieces])
            frame = av.AudioFrame.from_ndarray(samples[None], format="fltp", layout="mono")
            frame.rate, frame.pts = rate, 0
            # Encoded as one sound, whose packets are then moved to their times.
            begins = np.cumsum([0] + [len(piece) / rate for _, piece in pieces[:-1]])
            for packet in [*stream.encode(frame), *stream.encode(None)]:
                which = np.searchsorted(begins[1:], float(packet.pts * packet.time_base), "right")
                packet.pts += round((pieces[which][0] - begins[which]) / packet.time_base)
                packet.dts = packet.pts
                packets.append(packet)
        container.mux(sorted(packets, key=lambda one: one.dts * one.time_base))
    return path

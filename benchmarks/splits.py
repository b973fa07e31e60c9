"""How well sounds are recognised and keep their split, and how often the seeds' interval holds."""

import os
import tempfile
from collections import defaultdict
from pathlib import Path

import av
import numpy as np
import scipy.stats
import soundfile

import aac_helpers as aac
from aac_helpers.audio.signature import lot, matches, measure, signature
from aac_helpers.metrics.tally import Tally
from aac_helpers.metrics.uncertainty import interval_over_runs_and_clips
from tests.audio_files import write_mp3

# Suffix, sample rate, and for a lossy file its codec and bits a second.
CONVERSIONS = {
    "FLAC": ("flac", 44_100, None, 0),
    "16 kHz, half the gain": ("flac", 16_000, None, 0),
    "8 kHz, half the gain": ("flac", 8_000, None, 0),
    "MP3, 128 kbit/s": ("mp3", 44_100, "libmp3lame", 128_000),
    "MP3, 64 kbit/s": ("mp3", 44_100, "libmp3lame", 64_000),
    "AAC, 128 kbit/s": ("m4a", 44_100, "aac", 128_000),
}


def converted(audio, folder, suffix, rate, codec, bit_rate):
    path = Path(folder, f"copy.{suffix}")
    if not codec:
        gain = 1 if rate == aac.SAMPLE_RATE else 0.5
        soundfile.write(path, gain * aac.resample(audio, aac.SAMPLE_RATE, rate), rate)
        return aac.read_audio(path)
    if suffix == "mp3":
        return aac.read_audio(write_mp3(path, audio, rate, bit_rate))
    with av.open(str(path), "w") as container:
        stream = container.add_stream(codec, rate=rate, layout="mono", bit_rate=bit_rate)
        frame = av.AudioFrame.from_ndarray(audio[None], format="fltp", layout="mono")
        frame.rate, frame.pts = rate, 0
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return aac.read_audio(path)


def split_of(measured):
    return int(np.digitize(lot(measured), [0.1, 0.9]))


def recognition():
    esc10 = aac.esc10_files(1, 2, 3, 4, 5)
    paths = [*esc10, *sorted(Path(os.environ["AAC_TEST_DATA"]).glob("*-sample/**/*.wav"))]
    originals, copies = [], defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        for audio in map(aac.read_audio, paths):
            originals.append(measure([audio]))
            for name, how in CONVERSIONS.items():
                copies[name].append(measure([converted(audio, folder, *how)]))
    for name, some in copies.items():
        pairs = list(zip(originals, some, strict=True))
        known = sum(len(next(matches([signature(a)], [signature(b)]))) for a, b in pairs)
        moved = sum(split_of(a) != split_of(b) for a, b in pairs)
        print(f"{name}: {known} of {len(pairs)} recognised, {moved} change split", flush=True)

    classes = list(esc10.values()), list(map(split_of, originals[: len(esc10)]))
    counts = scipy.stats.contingency.crosstab(*classes).count
    chance = scipy.stats.chi2_contingency(counts).pvalue
    print(f"ESC-10's classes by split: {counts.tolist()}, p = {chance:.2f}")

    random = np.random.default_rng(0)
    made = {
        "noise": (random.normal(0, 0.1, 44_100).astype("f") for _ in range(1000)),
        "synthesised": (aac.synthesise(kind, 2, seed=n) for kind in aac.KINDS for n in range(50)),
        "scenes": (clip.audio() for clip in aac.synthesised_scenes(train_scenes=1000).train),
    }
    sets = {"real": originals} | {name: [measure([one]) for one in made[name]] for name in made}
    for name, measured in sets.items():
        own = list(map(signature, measured))
        alike = [(n, int(m)) for n, some in enumerate(matches(own, own)) for m in some if m < n]
        shown = [(paths[n].name, paths[m].name) for n, m in alike] if name == "real" else alike
        print(f"{name}: {len(alike)} pairs of {len(own)} clips match {shown[:9]}", flush=True)


def coverage(trials=1000):
    """Skewed scores, as CIDEr-D's are: a clip's own ease, times a seed's luck, times chance."""
    random = np.random.default_rng(0)
    for seeds, clips in [(2, 6), (3, 6), (5, 6), (3, 30), (5, 30), (3, 100)]:
        for by_seed in (0.02, 0.15):
            both = seeds_alone = 0
            for _ in range(trials):
                scores = random.gamma(2, 1 / 2, clips) * random.normal(1, by_seed, (seeds, 1))
                scores *= random.gamma(10, 1 / 10, scores.shape)
                low, high = interval_over_runs_and_clips(list(map(Tally.of_scores, scores)))
                both += low <= 1 <= high
                _, low, high = aac.mean_and_interval(scores.mean(axis=1))
                seeds_alone += low <= 1 <= high
            shares = f"{both / trials:.1%} (seeds alone: {seeds_alone / trials:.1%})"
            print(f"{seeds} seeds of spread {by_seed}, {clips} clips: {shares}", flush=True)


if __name__ == "__main__":
    recognition()
    coverage()

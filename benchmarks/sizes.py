"""Public functions, commands and the studio's controls, from a tenth to ten times the usual size.

Each row's baseline is itself: ten times the input should take no more than ten times as long.
Arguments pick the rows that contain them. What takes no input of any size is timed once.
"""

import inspect
import os
import sys
import tempfile
from functools import cache
from itertools import count
from pathlib import Path

import numpy as np

import aac_helpers as aac
from aac_helpers.teaching import studio
from benchmarks._sized_inputs import USUAL, Inputs
from benchmarks._timing import AAC, run_command, timed

TIMES = (0.1, 1, 10)
ONE_EPOCH = aac.Recipe(epochs=1)
_numbers = count()


@cache
def model():
    return aac.train(aac.esc10_scenes(train_scenes=1000), recipe=aac.Recipe(epochs=2))


def fresh(scratch):
    return scratch / f"new-{next(_numbers)}"


def chunks(audio):
    return np.array_split(audio, len(audio) // 1024)


def command(*arguments):
    return run_command(AAC, *arguments)


def train_and_evaluate(folder, out):
    command("train", "--corpus", folder, "--out", out, "--epochs=1")
    command("evaluate", out, "--metrics=cider_d")


# A row's arguments are attributes of `Inputs`, and are made before the clock starts.
SIZED = {
    "read_audio": lambda recording: aac.read_audio(recording),
    "stream_audio": lambda recording: list(aac.stream_audio(recording)),
    "resample": lambda audio: aac.resample(audio, aac.SAMPLE_RATE, 16_000),
    "to_mono": lambda stereo: aac.to_mono(stereo),
    "log_mel": lambda audio: aac.log_mel(audio),
    "synthesise": lambda seconds: [aac.synthesise(kind, seconds / 10) for kind in aac.KINDS],
    "describe, caption": lambda recording: aac.describe(recording),
    "stream_captions, webvtt": lambda audio: aac.webvtt(aac.stream_captions(chunks(audio))),
    "log_mel_files": lambda folder: list(aac.log_mel_files(folder.glob("*.wav"))),
    "folder_corpus, open_corpus": lambda folder: aac.open_corpus(str(folder)).train,
    "CaptionWriter, detailed": lambda labels: aac.CaptionWriter().from_labels(labels),
    "CaptionWriter, brief": lambda labels: aac.CaptionWriter().from_labels(labels, style="brief"),
    "synthesised_scenes": lambda scenes: aac.synthesised_scenes(train_scenes=10 * scenes).train,
    "esc10_scenes": lambda scenes: aac.esc10_scenes(train_scenes=10 * scenes).train,
    "log_mels": lambda corpus: list(aac.log_mels(corpus.train)),
    "keep_features": lambda corpus, scratch: aac.keep_features(corpus, fresh(scratch)).train,
    "train": lambda corpus: aac.train(corpus, recipe=ONE_EPOCH),
    "seconds_per_epoch, recipe_for": lambda corpus: aac.seconds_per_epoch(corpus),
    "evaluate, event_f1": lambda corpus: aac.evaluate(model(), corpus),
    "evaluate_constant": lambda corpus: aac.evaluate_constant(corpus),
    "words, stem, lemma": lambda text: [
        (aac.stem(word), aac.lemma(word)) for one in text for word in aac.words(one)
    ],
    "Vocabulary": lambda text: aac.Vocabulary.from_captions(text).encode_all(text),
    "train_word2vec": lambda text: aac.train_word2vec(text),
    "sentence_vectors": lambda candidates: aac.sentence_vectors(candidates, remember=False),
    "scoring_tokens": lambda text: list(map(aac.scoring_tokens, text)),
    "read_references, read_candidates": lambda candidates_csv, references_csv: aac.read_candidates(
        candidates_csv, aac.read_references(references_csv)
    ),
    "score, quick metrics": lambda candidates, references: aac.score(
        candidates, references, metrics=aac.QUICK_METRICS
    ),
    "score, METEOR": lambda candidates, references: aac.score(
        candidates, references, metrics=["meteor"]
    ),
    "semantic_parts, 1 reference": lambda candidates: aac.semantic_parts(
        candidates, list(zip(candidates[::-1]))
    ),
    "diversity": lambda candidates, text: aac.diversity(candidates, text),
    "best_constant_caption, floor_scores": lambda references: aac.floor_scores(
        references, references, metrics=["cider_d"]
    ),
    "ceiling_scores": lambda references: aac.ceiling_scores(references, metrics=aac.QUICK_METRICS),
    "bootstrap_intervals": lambda scores: aac.bootstrap_intervals(scores),
    "paired_test": lambda scores: aac.paired_test(scores, scores),
    "studio, opening": lambda corpus: studio(aac.choose_profile(), clips=corpus.train),
    "studio, upload": lambda app, recording: app.open_upload("again", recording.read_bytes()),
    "studio, threshold": lambda app: setattr(app.threshold, "value", 0.5),
    "studio, decoding": lambda app: setattr(app.cards[0].decoding, "value", "Beam search, width 5"),
    "aac caption, a folder": lambda folder: command("caption", folder),
    "aac caption, subtitles": lambda recording, scratch: command(
        "caption", recording, "--output", scratch / "long.vtt"
    ),
    "aac score, quick metrics and every extra": lambda candidates_csv, references_csv: command(
        *("score", candidates_csv, references_csv, "--metrics", ",".join(aac.QUICK_METRICS)),
        *("--intervals", "--ceiling", "--floor", references_csv, "--versus", candidates_csv),
    ),
    "aac train, aac evaluate": lambda folder, scratch: train_and_evaluate(folder, fresh(scratch)),
}
FIXED = {
    "choose_profile, load_tagger": lambda: aac.choose_profile().tagger,
    "clotho_captions": lambda: aac.clotho_captions("train"),
    "audiocaps": lambda: aac.audiocaps("train"),
    "esc10_files": lambda: aac.esc10_files(1, 2, 3, 4, 5),
    "token_vectors": lambda: aac.token_vectors("a dog barks"),
    "mean_and_interval": lambda: aac.mean_and_interval([0.8, 0.9, 1.0]),
    "save_captioner, load_captioner": lambda scratch: aac.load_captioner(
        aac.save_captioner(model(), fresh(scratch))
    ),
    "aac doctor": lambda: command("doctor"),
    "aac fetch --to": lambda scratch: command("fetch", "--to", fresh(scratch), "--no-spice"),
}


def seconds(work, inputs):
    arguments = [getattr(inputs, name) for name in inspect.signature(work).parameters]
    return timed(lambda: work(*arguments))[1]


def main():
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["AAC_CACHE"] = f"{scratch}/cache"
        warm_up, *sizes = (Inputs(times, Path(scratch, str(times))) for times in (0.101, *TIMES))
        print("The usual size:", ", ".join(f"{size} {name}" for name, size in USUAL.items()))
        print(f"{'Seconds':42}{'tenth':>8}{'usual':>8}{'tenfold':>8}{'growth':>8}")
        for name, work in (SIZED | FIXED).items():
            if not any(part in name for part in sys.argv[1:] or [""]):
                continue
            if not name.startswith("aac "):
                seconds(work, warm_up)  # so that imports and loading a model are not counted
            if name in FIXED:
                print(f"{name:42}{seconds(work, warm_up):16.2f}", flush=True)
                continue
            found = [seconds(work, inputs) for inputs in sizes]
            cells = "".join(f"{one:8.2f}" for one in found)
            print(f"{name:42}{cells}{found[2] / found[1]:8.1f}", flush=True)


if __name__ == "__main__":
    main()

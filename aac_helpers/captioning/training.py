"""Training a captioner on a corpus."""

import math
import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import keras
import numpy as np
import xxhash

from aac_helpers.audio.features import LogMelSettings
from aac_helpers.captioning.augmentation import augment_log_mel
from aac_helpers.captioning.batches import batches_by_length, pad_on_the_left
from aac_helpers.captioning.captioner import Captioner
from aac_helpers.captioning.fitting import Epoch, Examples, Report, Validate, fit
from aac_helpers.captioning.inputs import check_takes_tagger
from aac_helpers.captioning.network import Architecture
from aac_helpers.captioning.presets import architecture_of
from aac_helpers.captioning.provenance import LearntFrom, as_split_for, fingerprint_of_run
from aac_helpers.captioning.recipes import SPIDER_WHERE_IT_RUNS, Recipe, recipe_for
from aac_helpers.captioning.runs import Run, read_run, tagger_of_run
from aac_helpers.captioning.saving import RUN, load_captioner, write_model
from aac_helpers.captioning.starting import fill_word_vectors, grown_from
from aac_helpers.corpora.corpus import Clip, Corpus
from aac_helpers.corpora.identity import Identity, identify, text_hash
from aac_helpers.errors import AacError, list_some
from aac_helpers.events.loading import TaggerChoice, load_tagger
from aac_helpers.events.tag_inputs import TagSettings
from aac_helpers.metrics.cider import FEWEST_FOR_RARITY, DocumentFrequencies
from aac_helpers.metrics.scoring import score
from aac_helpers.storage import as_path
from aac_helpers.text.sbert import sentence_vectors
from aac_helpers.text.vocabulary import Vocabulary, plain
from aac_helpers.worker import stop_worker

MAX_LOG_MEL_SECONDS = 60

_SAMPLES_SHOWN = 3
_WARM_UP_BATCHES, _TIMED_BATCHES = 2, 4


def train(
    corpus: Corpus,
    *,
    preset: str | Architecture | None = None,
    recipe: Recipe | None = None,
    tagger: TaggerChoice = None,
    out: str | os.PathLike[str] | None = None,
    watch: Callable[[Report], object] | None = None,
    start_from: Captioner | None = None,
    callbacks: Sequence[keras.callbacks.Callback] = (),
) -> Captioner:
    """Train a captioner on `corpus.train`. Its `history` has each epoch's losses.

    preset: by default, `attention`.
    recipe: by default, `recipe_for(corpus, preset)`.
    tagger: for a model that reads events; as for `load_tagger`.
    out: a folder for checkpoints and then the model. The same call again resumes from it.
    watch: called with a `Report` after each epoch.
    start_from: a model to fine-tune, in place of a new `preset`. It is left as it was.
    callbacks: any of Keras's, such as `TensorBoard`.
    """
    architecture = _architecture(preset, start_from)
    check_takes_tagger(architecture.reads, tagger)
    folder = None if out is None else as_path(out)
    corpus = as_split_before(corpus, folder, start_from)
    recipe = _with_usable_metric(recipe or recipe_for(corpus, start_from or architecture))
    if reads_events := architecture.reads != "log-mel":
        tagger = tagger or tagger_of_run(folder)
    captioner = _untrained(corpus.train, architecture, recipe, tagger, start_from)
    judged = recipe.patience or watch or (folder and corpus.validation)
    taught, judging = identify(corpus.train), identify(corpus.validation if judged else [])
    run = None
    if folder:
        settings = _settings(corpus, [*taught, *judging], captioner, recipe, start_from)
        run = Run(folder, settings, corpus.address, captioner.tagger if reads_events else None)
    if run and run.finished:
        finished = load_captioner(run.folder)
        captioner.network.set_weights(finished.network.get_weights())
        captioner.history, captioner.learnt_from = finished.history, finished.learnt_from
    else:
        before = start_from.learnt_from if start_from else LearntFrom()
        captioner.learnt_from = LearntFrom(
            [*before.train, *taught],
            [*before.validation, *(judging if recipe.patience else ())],
            fingerprint=fingerprint_of_run(corpus),
        )
        if not start_from:
            fill_word_vectors(captioner, [one for clip in corpus.train for one in clip.captions])
        epoch, steps = _epochs(captioner, corpus.train, recipe)
        validate = _validation(captioner, corpus.validation, recipe.metric) if judged else None
        stop_worker()  # the features are ready, and training can use its memory
        with run.claimed() if run else nullcontext():
            fit(
                captioner,
                epoch,
                steps,
                recipe,
                validate=validate,
                run=run,
                watch=watch,
                callbacks=callbacks,
            )
            if run:
                write_model(captioner, run.folder)
    if run:
        run.checkpoint.unlink(missing_ok=True)
    return captioner


def seconds_per_epoch(
    corpus: Corpus,
    *,
    preset: str | Architecture = "attention",
    recipe: Recipe | None = None,
    tagger: TaggerChoice = None,
) -> float:
    """How long an epoch will take on this machine, without validation, from a few timed batches."""
    check_takes_tagger(architecture_of(preset).reads, tagger)
    recipe = recipe or recipe_for(corpus, preset)
    batches = _WARM_UP_BATCHES + _TIMED_BATCHES
    clips, trial = corpus.train, replace(recipe, epochs=batches, max_batches=batches, patience=None)
    captioner = _untrained(clips, architecture_of(preset), recipe, tagger, None)
    sample = np.resize(np.arange(len(clips)), _TIMED_BATCHES * recipe.batch_size)
    epoch, steps = _epochs(captioner, [clips[number] for number in sample], trial)
    ends: list[float] = []
    clock = keras.callbacks.LambdaCallback(
        on_train_batch_end=lambda batch, logs: ends.append(time.perf_counter())
    )
    fit(captioner, epoch, steps, trial, callbacks=[clock])
    timed = ends[-1] - ends[_WARM_UP_BATCHES - 1]
    return timed / _TIMED_BATCHES * math.ceil(len(clips) / recipe.batch_size)


def _architecture(preset: str | Architecture | None, earlier: Captioner | None) -> Architecture:
    if not earlier:
        return architecture_of("attention" if preset is None else preset)
    if preset is not None and architecture_of(preset) != earlier.architecture:
        raise AacError("A model to fine-tune keeps its own parts. Give preset or start_from.")
    return earlier.architecture


def as_split_before(corpus: Corpus, folder: Path | None, earlier: Captioner | None) -> Corpus:
    """Weights that began on a folder's split by names go on with it, or its test would leak."""
    begun = read_run(folder)["settings"].get("clips") if folder and (folder / RUN).exists() else ""
    if corpus.by_names and begun == fingerprint_of_run(corpus.by_names):
        return corpus.by_names
    return as_split_for(corpus, earlier.learnt_from, earlier.frequencies) if earlier else corpus


def _untrained(
    clips: Sequence[Clip],
    architecture: Architecture,
    recipe: Recipe,
    tagger: TaggerChoice,
    earlier: Captioner | None,
) -> Captioner:
    if not clips or not all(clip.captions for clip in clips):
        raise AacError("Training needs clips, each with at least one caption.")
    keras.utils.set_random_seed(recipe.seed)
    vocabulary = Vocabulary.from_captions(caption for clip in clips for caption in clip.captions)
    frequencies = DocumentFrequencies.of([clip.captions for clip in clips])
    if earlier:
        captioner = grown_from(earlier, vocabulary, frequencies)
        if not isinstance(captioner.features, LogMelSettings):
            tagger = captioner.use_tagger(tagger or earlier.tagger)
            captioner.features = replace(captioner.features, source=tagger.source)
    elif architecture.reads == "log-mel":
        captioner = Captioner(architecture, vocabulary, frequencies)
    elif architecture.reads == "tags":
        tagger = load_tagger(tagger)
        features = TagSettings.of(tagger)
        architecture = architecture.with_options(encoder={"classes": features.classes})
        captioner = Captioner(architecture, vocabulary, frequencies, features)
        captioner.use_tagger(tagger)
    else:
        raise AacError("A model of labels alone can only be fine-tuned: pass it as start_from.")
    return captioner


def _epochs(captioner: Captioner, clips: Sequence[Clip], recipe: Recipe) -> tuple[Epoch, int]:
    """A function that yields one epoch's batches, reading features from disk, and their number."""
    features, settings = captioner.inputs(clips), captioner.features
    lengths = np.array([len(one) for one in features])
    if isinstance(settings, LogMelSettings):
        limit = MAX_LOG_MEL_SECONDS
        most = limit * settings.sample_rate / settings.hop + 1
        if long := [one.name for one, frames in zip(clips, lengths, strict=True) if frames > most]:
            raise AacError(f"Too long to train on: {list_some(long)}. The limit is {limit} s.")
    augment = recipe.augment and isinstance(settings, LogMelSettings)

    tokens = [captioner.vocabulary.encode_all(clip.captions) for clip in clips]
    if steps := getattr(captioner.network.decoder, "fixed_steps", 0):
        tokens = [pad_on_the_left(one, steps) for one in tokens]
    targets: list[Sequence[Any]] = [tokens]
    if captioner.architecture.sentence_weight:
        vectors = sentence_vectors(plain(one) for c in clips for one in c.captions)
        by_clip = np.split(vectors, np.cumsum([len(clip.captions) for clip in clips])[:-1])
        targets.append([some.mean(axis=0) for some in by_clip])

    def epoch(rng: np.random.Generator) -> Iterator[Examples]:
        for batch in batches_by_length(lengths, recipe.batch_size, rng):
            inputs = [augment_log_mel(features[n], rng) if augment else features[n] for n in batch]
            yield [(one, *(t[n] for t in targets)) for one, n in zip(inputs, batch, strict=True)]

    return epoch, math.ceil(len(clips) / recipe.batch_size)


def _validation(captioner: Captioner, clips: Sequence[Clip], metric: str) -> Validate:
    if not clips:
        raise AacError("Early stopping and `watch` need some validation clips.")
    inputs, references = captioner.inputs(clips), [clip.captions for clip in clips]
    rarities = captioner.frequencies if len(clips) < FEWEST_FOR_RARITY else None

    def validate() -> tuple[float, list[tuple[str, str, str]]]:
        captions = captioner.caption_inputs(
            inputs, replace(captioner.default_decoding, candidates=1)
        )
        scores = score(captions, references, metrics=[metric], frequencies=rarities)
        shown = zip(clips[:_SAMPLES_SHOWN], captions, strict=False)
        return scores.measured[metric], [(one.name, said, one.captions[0]) for one, said in shown]

    return validate


def _with_usable_metric(recipe: Recipe) -> Recipe:
    """Try the metric now, so that one that cannot run fails before the first epoch, not after."""
    metric = "spider" if recipe.metric == SPIDER_WHERE_IT_RUNS else recipe.metric
    try:
        score(["a dog barks", "rain falls"], [["a dog growls"], ["it rains"]], metrics=[metric])
    except AacError:
        if metric == recipe.metric:
            raise
        metric = "cider_d"
    return replace(recipe, metric=metric)


def _settings(
    corpus: Corpus,
    recordings: Sequence[Identity],
    captioner: Captioner,
    recipe: Recipe,
    earlier: Captioner | None,
) -> dict[str, Any]:
    """Everything that a resumed run must share with the one that it goes on from."""
    weights = b"".join(one.tobytes() for one in earlier.network.get_weights()) if earlier else b""
    return {
        "clips": fingerprint_of_run(corpus),
        "recordings": text_hash([one.exact for one in recordings]),
        "preset": asdict(captioner.architecture),
        "start_from": xxhash.xxh3_64_hexdigest(weights) if earlier else "",
        **{name: value for name, value in asdict(recipe).items() if name != "mixed_precision"},
    }

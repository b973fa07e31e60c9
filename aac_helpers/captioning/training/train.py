"""Training a captioner on a corpus."""

import os
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import keras
import xxhash

from aac_helpers.captioning.captioner import Captioner
from aac_helpers.captioning.network import Architecture
from aac_helpers.captioning.presets import architecture_of
from aac_helpers.captioning.provenance import (
    LearntFrom,
    as_split_for,
    fingerprint_of_run,
    identities,
)
from aac_helpers.captioning.recipes import SPIDER_WHERE_IT_RUNS, Recipe, recipe_for
from aac_helpers.captioning.saving import RUN, load_captioner, write_model
from aac_helpers.captioning.training.examples import epochs_of
from aac_helpers.captioning.training.initial_weights import (
    fill_word_vectors,
    measure_inputs,
    untrained,
)
from aac_helpers.captioning.training.loop import Report, Validate, fit
from aac_helpers.captioning.training.runs import Run, read_run, tagger_of_run
from aac_helpers.corpora.corpus import Clip, Corpus
from aac_helpers.corpora.identity import Identity, text_hash
from aac_helpers.errors import AacError
from aac_helpers.events.loading import TaggerChoice
from aac_helpers.inputs.embeddings import Features
from aac_helpers.inputs.kinds import INPUTS
from aac_helpers.metrics.cider import FEWEST_FOR_RARITY
from aac_helpers.metrics.scoring import score
from aac_helpers.store.paths import as_path
from aac_helpers.worker import stop_worker

_SAMPLES_SHOWN = 3
_RECIPE = asdict(Recipe())


def train(
    corpus: Corpus,
    *,
    preset: str | Architecture | None = None,
    recipe: Recipe | None = None,
    tagger: TaggerChoice = None,
    features: Features = None,
    out: str | os.PathLike[str] | None = None,
    watch: Callable[[Report], object] | None = None,
    start_from: Captioner | None = None,
    callbacks: Sequence[keras.callbacks.Callback] = (),
) -> Captioner:
    """Train a captioner on `corpus.train`. Its `history` has each epoch's losses.

    preset: by default `attention`, or `embeddings` for `features` or a folder with no audio.
    recipe: by default, `recipe_for(corpus, preset)`.
    tagger: for a model that reads events; as for `load_tagger`.
    features: for a model that reads embeddings, the function that makes them: see `Embeddings`.
        Without one, it reads each recording's `.npy` file.
    out: a folder for checkpoints and then the model. The same call again resumes from it.
    watch: called with a `Report` after each epoch.
    start_from: a model to fine-tune, in place of a new `preset`. It is left as it was.
    callbacks: any of Keras's, such as `TensorBoard`.
    """
    architecture = architecture_to_train(preset, features, corpus, start_from)
    pretrained = architecture.pretrained(tagger, features)
    folder = None if out is None else as_path(out)
    corpus = as_split_before(corpus, folder, start_from)
    recipe = _with_usable_metric(recipe or usual_recipe(corpus, start_from or architecture, folder))
    if INPUTS[architecture.reads].takes == "tagger":
        pretrained = pretrained or tagger_of_run(folder)
    captioner = untrained(corpus.train, architecture, pretrained, recipe.seed, start_from)

    # Note what it is to learn from, so that it never resumes on other clips or is scored on these.
    judged = recipe.patience or watch or (folder and corpus.validation)
    taught = identities(corpus.train, captioner.input)
    judging = identities(corpus.validation if judged else [], captioner.input)
    before = start_from.learnt_from if start_from else LearntFrom()
    captioner.learnt_from = LearntFrom(
        [*before.train, *taught],
        [*before.validation, *(judging if recipe.patience else ())],
        fingerprint=fingerprint_of_run(corpus),
    )
    run = None
    if folder:
        settings = _settings(captioner, [*taught, *judging], recipe, start_from)
        run = Run(folder, settings, corpus.address, captioner.input)

    if run and run.finished:
        finished = load_captioner(run.folder)
        captioner.network.set_weights(finished.network.get_weights())
        captioner.history, captioner.learnt_from = finished.history, finished.learnt_from
    else:
        epoch, steps = epochs_of(captioner, corpus.train, recipe)
        validate = _validation(captioner, corpus.validation, recipe.metric) if judged else None
        if not start_from:
            fill_word_vectors(captioner, [one for clip in corpus.train for one in clip.captions])
            measure_inputs(captioner, corpus.train)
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


def architecture_to_train(
    preset: str | Architecture | None, features: Features, corpus: Corpus, earlier: Captioner | None
) -> Architecture:
    if not earlier:
        return architecture_of(preset, features, corpus)
    if preset and architecture_of(preset).told_of(earlier.input) != earlier.architecture:
        raise AacError("A model to fine-tune keeps its own parts. Give preset or start_from.")
    return earlier.architecture


def usual_recipe(corpus: Corpus, model: Architecture | Captioner, folder: Path | None) -> Recipe:
    """The default recipe. A run of format 1 began under other defaults, and keeps its own."""
    record = read_run(folder) if folder and (folder / RUN).exists() else {}
    if record.get("format_version") != 1:
        return recipe_for(corpus, model)
    return Recipe(**{name: one for name, one in record["settings"].items() if name in _RECIPE})


def as_split_before(corpus: Corpus, folder: Path | None, earlier: Captioner | None) -> Corpus:
    """Weights that began on a folder's split by names go on with it, or its test would leak."""
    begun = read_run(folder)["settings"].get("clips") if folder and (folder / RUN).exists() else ""
    if corpus.by_names and begun == fingerprint_of_run(corpus.by_names):
        return corpus.by_names
    return as_split_for(corpus, earlier.learnt_from, earlier.frequencies) if earlier else corpus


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
    captioner: Captioner, recordings: Sequence[Identity], recipe: Recipe, earlier: Captioner | None
) -> dict[str, Any]:
    """Everything that a resumed run must share with the one that it goes on from."""
    weights = b"".join(one.tobytes() for one in earlier.network.get_weights()) if earlier else b""
    return {
        "clips": captioner.learnt_from.fingerprint,
        "recordings": text_hash([one.exact for one in recordings]),
        "preset": captioner.architecture.as_saved(),
        "start_from": xxhash.xxh3_64_hexdigest(weights) if earlier else "",
        **{name: value for name, value in asdict(recipe).items() if name != "mixed_precision"},
    }

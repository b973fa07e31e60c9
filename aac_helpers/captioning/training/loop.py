"""The training loop: epochs of steps, each followed by validation and a checkpoint."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any

import keras
import numpy as np

from aac_helpers.captioning.captioner import Captioner
from aac_helpers.captioning.recipes import Recipe, should_stop
from aac_helpers.captioning.training.examples import Batch, Epoch, as_batch
from aac_helpers.captioning.training.objective import Objective, compiled_objective
from aac_helpers.captioning.training.runs import Checkpoint, Run
from aac_helpers.errors import AacError
from aac_helpers.layers.graphs import as_graph, on_tensorflow
from aac_helpers.progress import progress_bar

# It gives a score, and the `samples` of a `Report`.
type Validate = Callable[[], tuple[float, list[tuple[str, str, str]]]]


@dataclass(frozen=True)
class Report:
    """How training stands after an epoch, which is already in the checkpoint if there is one.

    history: for each epoch so far, its `loss`, `word_loss`, `seconds` and `validation` score.
    samples: the name, the model's caption and a reference for a few validation clips.
    resumed_at: the epochs that were done before this call of `train`.
    """

    epoch: int
    epochs: int
    metric: str
    history: dict[str, list[float]]
    samples: list[tuple[str, str, str]]
    resumed_at: int


def fit(
    captioner: Captioner,
    epoch: Epoch,
    steps_per_epoch: int,
    recipe: Recipe,
    *,
    validate: Validate | None = None,
    run: Run | None = None,
    watch: Callable[[Report], object] | None = None,
    callbacks: Sequence[keras.callbacks.Callback] = (),
) -> None:
    """Train `captioner` in place. Each call of `epoch` yields `steps_per_epoch` batches."""

    def batches(number: int) -> Iterator[Batch]:
        # All chance follows from the seed and the epoch, so a resumed run draws what it would have.
        for examples in epoch(np.random.default_rng([recipe.seed, number])):
            yield as_batch(examples, captioner.network.encoder.stride)

    example = next(batches(0))
    objective = compiled_objective(captioner, example, recipe, steps_per_epoch)
    step = _step_function(objective, example)
    # The loss scale is left out of checkpoints, so that a run can move between a GPU and a CPU.
    optimiser: Any = getattr(objective.optimizer, "inner_optimizer", objective.optimizer)

    # Go on from the checkpoint, if there is one.
    history: dict[str, list[float]] = {}
    best_weights = []
    if checkpoint := run and run.load():
        objective.set_weights(checkpoint.weights)
        optimiser.set_weights(checkpoint.optimiser)
        history, best_weights = checkpoint.history, checkpoint.best_weights
    captioner.history, first = history, len(history.get("loss", ()))
    total = recipe.batches(steps_per_epoch)
    epochs = math.ceil(total / steps_per_epoch)

    hooks = keras.callbacks.CallbackList(
        list(callbacks), model=objective, epochs=epochs, steps=steps_per_epoch, verbose=0
    )
    objective.stop_training, logs = False, {}
    hooks.on_train_begin()
    with progress_bar(None, "Training", total=total, initial=first * steps_per_epoch) as bar:
        for number in range(first, epochs):
            scores = history.get("validation", [])
            stalled = recipe.patience and should_stop(scores, recipe.patience, recipe.min_gain)
            if stalled or objective.stop_training:
                break
            started = time.perf_counter()
            objective.reset_metrics()
            _seed_dropout(objective, np.random.default_rng([recipe.seed, number, 1]))
            hooks.on_epoch_begin(number)

            # Learn. A step works out a batch's loss and gradients, and moves the weights.
            left = total - number * steps_per_epoch
            for count, batch in enumerate(_one_ahead(islice(batches(number), left))):
                hooks.on_train_batch_begin(count)
                logs = step(batch)
                hooks.on_train_batch_end(count, logs)
                bar.update()
                if objective.stop_training:
                    break
            logs = {name: float(mean) for name, mean in logs.items()}
            if not math.isfinite(logs["loss"]):
                raise AacError(f"The loss became {logs['loss']}. Train with a lower learning rate.")

            # Caption the validation clips, and remember the weights that did best.
            samples: list[tuple[str, str, str]] = []
            if validate:
                captioner.network.set_weights(objective.network.get_weights())
                logs["validation"], samples = validate()
                if recipe.patience and logs["validation"] >= max(scores, default=-math.inf):
                    best_weights = objective.network.get_weights()

            # Save first and report after, so that an epoch that was reported is never lost.
            for name, value in (logs | {"seconds": time.perf_counter() - started}).items():
                history.setdefault(name, []).append(float(value))
            if run:
                state = [one.numpy() for one in optimiser.variables]
                run.save(Checkpoint(history, objective.get_weights(), state, best_weights))
            if watch:
                bar.clear()
                watch(Report(number + 1, epochs, recipe.metric, history, samples, first))
            hooks.on_epoch_end(number, logs)
    hooks.on_train_end(logs)
    captioner.network.set_weights(best_weights or objective.network.get_weights())


def _step_function(objective: Objective, example: Batch) -> Callable[[Batch], dict[str, Any]]:
    """Keras's training step, which gives the epoch's mean losses so far."""
    if not on_tensorflow():
        return partial(objective.train_on_batch, return_dict=True)
    # Only the number of values in a step is fixed, so one graph serves batches of every size.
    kinds = {}
    for name, one in example.items():
        last = one.shape[-1] if one.dtype.kind == "f" else None
        kinds[name] = keras.KerasTensor([None] * (one.ndim - 1) + [last], one.dtype.name)
    return as_graph(objective.train_step, kinds)


def _seed_dropout(objective: Objective, rng: np.random.Generator) -> None:
    """A Keras layer's `variables` are its `weights` and the states of its random draws."""
    weights = set(map(id, objective.weights))
    for state in objective.variables:
        if id(state) not in weights:
            state.assign(rng.integers(2**30, size=2))


def _one_ahead(batches: Iterator[Batch]) -> Iterator[Batch]:
    """Read each batch from disk while the one before it is being learnt."""
    with ThreadPoolExecutor(1) as reader:
        coming = reader.submit(next, batches, None)
        while batch := coming.result():
            coming = reader.submit(next, batches, None)
            yield batch

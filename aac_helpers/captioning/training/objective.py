"""What training minimises.

    loss = word loss + keyword_weight * keyword loss + sentence_weight * (1 - cosine)

Label smoothing: Szegedy et al. (2016), "Rethinking the Inception architecture for computer vision".
The keyword loss: Cakir et al. (2020), "Multi-task regularization based on infrequent classes for
audio captioning". The sentence loss: Xu et al. (2021), "Audio caption in a car setting with a
sentence-level loss".
"""

from typing import Any

import keras
from keras import layers, ops

from aac_helpers.arrays import Tensor
from aac_helpers.captioning.captioner import Captioner
from aac_helpers.captioning.network import CaptionNetwork
from aac_helpers.captioning.recipes import Recipe, make_optimiser
from aac_helpers.layers.graphs import has_gpu
from aac_helpers.layers.masking import masked_max
from aac_helpers.layers.part import Part
from aac_helpers.text.sbert import SIZE
from aac_helpers.text.vocabulary import PAD


class Objective(Part, keras.Model):
    """Wraps a network, so that nothing used only in training is saved with it.

    The main loss is the cross-entropy of each next word. A decoder can lower that for a long time
    by learning grammar alone, so a second loss makes the encoder listen from the first step: from
    its memory alone, it has to tell which words occur in the clip's captions.
    A third can pull the clip's summary towards its captions' S-BERT vector. That vector is only
    ever a target: the network is not given it.
    """

    def __init__(
        self,
        network: CaptionNetwork,
        vocabulary_size: int,
        *,
        keyword_weight: float,
        label_smoothing: float,
        sentence_weight: float = 0.0,
    ) -> None:
        super().__init__()
        self.network = network
        self.vocabulary_size = vocabulary_size
        self.keyword_weight = keyword_weight
        self.label_smoothing = label_smoothing
        self.spot_words = layers.Dense(vocabulary_size) if keyword_weight else None
        self.sentence_weight = sentence_weight
        projects = sentence_weight and network.encoder.width != SIZE
        self.to_sentence = layers.Dense(SIZE) if projects else layers.Identity()
        self.word_loss = keras.metrics.Mean(name="word_loss")

    def call(self, batch: dict[str, Tensor], training: bool = False) -> Tensor:
        tokens = batch["tokens"]
        outputs = self.network(batch["inputs"], batch["valid"], tokens[..., :-1], training=training)
        targets = tokens[..., 1:]
        real = ops.cast(ops.not_equal(targets, PAD), "float32")
        logits = ops.cast(outputs["logits"], "float32")

        surprise = ops.sparse_categorical_crossentropy(targets, logits, from_logits=True)
        self.word_loss.update_state(surprise, sample_weight=real)
        if self.label_smoothing:
            # The loss against a uniform target differs from `surprise` by this much.
            right = ops.take_along_axis(logits, targets[..., None], axis=-1)[..., 0]
            surprise += self.label_smoothing * (right - ops.mean(logits, axis=-1))
        loss = ops.sum(surprise * real) / ops.sum(real)

        summary = ops.cast(masked_max(outputs["memory"], outputs["valid"]), "float32")
        if self.spot_words is not None:
            all_words = ops.reshape(tokens, (ops.shape(tokens)[0], -1))
            occurs = ops.max(ops.one_hot(all_words, self.vocabulary_size), axis=1)
            misses = ops.binary_crossentropy(occurs, self.spot_words(summary), from_logits=True)
            loss += self.keyword_weight * ops.mean(ops.sum(misses, axis=-1))
        if self.sentence_weight:
            closeness = ops.normalize(self.to_sentence(summary)) * batch["sentences"]
            loss += self.sentence_weight * (1 - ops.mean(ops.sum(closeness, axis=-1)))
        return loss

    def compute_loss(
        self, x: Tensor, y: Tensor, y_pred: Tensor, sample_weight: Tensor, training: bool = True
    ) -> Tensor:
        """`call` has already worked the loss out."""
        return y_pred


def compiled_objective(
    captioner: Captioner, example: dict[str, Any], recipe: Recipe, steps_per_epoch: int
) -> Objective:
    """The objective, around a copy of the network: the captioner itself stays in 32 bits."""
    mixed = has_gpu() if recipe.mixed_precision is None else recipe.mixed_precision
    usual = keras.config.dtype_policy()
    keras.config.set_dtype_policy("mixed_float16" if mixed else usual)
    try:
        network = CaptionNetwork(captioner.architecture, len(captioner.vocabulary))
        # Two steps of one clip are enough to create the weights.
        steps = 2 * network.encoder.stride
        small = {name: one[:1] for name, one in example.items()}
        small |= {name: small[name][:, :steps] for name in ("inputs", "valid")}
        small = keras.tree.map_structure(keras.ops.convert_to_tensor, small)
        network(small["inputs"], small["valid"], small["tokens"][..., :1])
    finally:
        keras.config.set_dtype_policy(usual)
    network.set_weights(captioner.network.get_weights())
    objective = Objective(
        network,
        len(captioner.vocabulary),
        keyword_weight=recipe.keyword_weight,
        label_smoothing=recipe.label_smoothing,
        sentence_weight=captioner.architecture.sentence_weight,
    )
    objective(small | {"tokens": small["tokens"][..., :2]})
    optimiser = make_optimiser(recipe, steps_per_epoch)
    if mixed:  # small gradients would round to 0 in 16 bits, so the loss is scaled up
        optimiser = keras.optimizers.LossScaleOptimizer(optimiser)
    optimiser.build(objective.trainable_variables)
    # XLA would compile again for every new length, and cannot use cuDNN's GRU.
    objective.compile(optimizer=optimiser, jit_compile=False, auto_scale_loss=False)
    return objective

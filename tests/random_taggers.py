"""Taggers' checkpoints with random weights, in their publishers' layouts."""

import numpy as np

from aac_helpers.worker import in_worker

# Table 1 of Howard and others (2019): kernel, expanded width, output width, squeeze-and-excite.
BLOCKS = [
    (3, 16, 16, False),
    (3, 64, 24, False),
    (3, 72, 24, False),
    (5, 72, 40, True),
    (5, 120, 40, True),
    (5, 120, 40, True),
    (3, 240, 80, False),
    (3, 200, 80, False),
    (3, 184, 80, False),
    (3, 184, 80, False),
    (3, 480, 112, True),
    (3, 672, 112, True),
    (5, 672, 160, True),
    (5, 960, 160, True),
    (5, 960, 160, True),
]


def in_eights(width):
    """The nearest multiple of 8 that is not more than a tenth smaller."""
    nearest = max(8, int(width + 4) // 8 * 8)
    return nearest + 8 * (nearest < 0.9 * width)


def random_weights(scale, seed=0):
    """The weights of `mn04` for a scale of 0.4, and of `mn10` for 1.0."""
    rng, weights = np.random.default_rng(seed), {}

    def draw(*shape):
        return rng.normal(0, np.prod(shape[1:]) ** -0.5, shape).astype(np.float32)

    def convolution(name, outputs, inputs, size):
        weights[f"{name}.0.weight"] = draw(outputs, inputs, size, size)
        starts = {"weight": 1.2, "bias": 0, "running_mean": 0, "running_var": 1}
        weights.update({f"{name}.1.{n}": np.full(outputs, x, "f") for n, x in starts.items()})
        weights[f"{name}.1.num_batches_tracked"] = np.array(0)

    def dense(name, outputs, inputs):
        weights[f"{name}.weight"], weights[f"{name}.bias"] = draw(outputs, inputs), draw(outputs)

    width = in_eights(16 * scale)
    convolution("features.0", width, 1, 3)
    for number, (size, expanded, outputs, excited) in enumerate(BLOCKS, 1):
        names = (f"features.{number}.block.{place}" for place in range(4))
        expanded, outputs = in_eights(expanded * scale), in_eights(outputs * scale)
        if expanded != width:
            convolution(next(names), expanded, width, 1)
        convolution(next(names), expanded, 1, size)
        if excited:
            name, squeezed = f"{next(names)}.conc_se_layers.0", in_eights(expanded // 4)
            dense(f"{name}.fc1", squeezed, expanded)
            dense(f"{name}.fc2", expanded, squeezed)
        convolution(next(names), outputs, expanded, 1)
        width = outputs
    convolution("features.16", 6 * width, width, 1)
    dense("classifier.2", in_eights(1280 * scale), 6 * width)
    dense("classifier.5", 527, in_eights(1280 * scale))
    return weights


def write_checkpoint(path, weights):
    in_worker(_save, path, weights)
    return path


def write_random_cnn14(path):
    in_worker(_save_cnn14, path)
    return path


def _save(path, weights):
    import torch

    torch.save({name: torch.from_numpy(one) for name, one in weights.items()}, path)


def _save_cnn14(path):
    import torch

    from aac_helpers.events.panns import cnn14

    torch.manual_seed(0)
    torch.save({"model": cnn14().state_dict()}, path)

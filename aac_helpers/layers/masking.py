"""Summing up a batch of clips of different lengths, without counting their padding."""

from keras import ops

from aac_helpers.arrays import Tensor


def masked_mean(values: Tensor, valid: Tensor) -> Tensor:
    """Average (clips, steps, width) over the valid steps."""
    weights = ops.cast(valid, values.dtype)[..., None]
    return ops.sum(values * (weights / ops.sum(weights, axis=1, keepdims=True)), axis=1)


def masked_max(values: Tensor, valid: Tensor) -> Tensor:
    """The largest of (clips, steps, width) over the valid steps."""
    return ops.max(ops.where(valid[..., None], values, -1e4), axis=1)


def centre_log_mel(log_mels: Tensor, valid: Tensor) -> Tensor:
    """Subtract each clip's mean, so that its loudness is irrelevant, and scale to about ±1."""
    mean = ops.mean(masked_mean(log_mels, valid), axis=-1)
    return (log_mels - mean[:, None, None]) / 3

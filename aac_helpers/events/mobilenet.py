"""EfficientAT's network, MobileNetV3-Large, built from a checkpoint as a graph for ONNX Runtime.

Howard et al. (2019), "Searching for MobileNetV3".

Howard and others, "Searching for MobileNetV3" (2019). Schmid, Koutini and Widmer, "Efficient
Large-scale Audio Tagging via Transformer-to-CNN Knowledge Distillation" (2023).

The graph reads `spectrogram`, (1, 1, bands, frames), and `shares`, (stretches, columns): how much
each column of the last feature map counts in each stretch of time. It returns every stretch's
probabilities and embedding.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from aac_helpers.arrays import Floats

_BLOCKS = range(1, 16)
_HALVING_BLOCKS = (2, 4, 7, 13)
_LAST_RELU_BLOCK = 6


class MobileNet:
    """Each method adds layers to the graph, and returns the name of their output.

    No width is written here. Each is that of the weights, so one class serves every size.
    """

    def __init__(self, weights: Mapping[str, Floats]) -> None:
        self._unused = {name: one for name, one in weights.items() if one.ndim}
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def graph(self) -> bytes:
        """The whole network. Weights of any other design raise `KeyError`."""
        x = self.op("HardSwish", self.convolution("spectrogram", "features.0", stride=2))
        for number in _BLOCKS:
            x = self.block(x, number)
        x = self.op("HardSwish", self.convolution(x, "features.16"))
        columns = self.op("ReduceMean", x, axes=[0, 2], keepdims=0)  # over frequency
        embeddings = self.op("Gemm", "shares", columns, transB=1)  # over time
        hidden = self.op("HardSwish", self.dense(embeddings, "classifier.2"))
        probabilities = self.op("Sigmoid", self.dense(hidden, "classifier.5"))
        if self._unused:
            raise KeyError(next(iter(self._unused)))
        return self._serialised(probabilities, embeddings)

    def block(self, inputs: str, number: int) -> str:
        """An inverted residual block: widen, filter each channel by itself, and narrow again."""
        activation = "Relu" if number <= _LAST_RELU_BLOCK else "HardSwish"
        stride = 2 if number in _HALVING_BLOCKS else 1
        names = [f"features.{number}.block.{place}" for place in range(4)]
        width = self._shape(names[0])[1] if number > 1 else self._shape(names[0])[0]
        x = inputs
        if number > 1:
            x = self.op(activation, self.convolution(x, names.pop(0)))
        x = self.op(activation, self.convolution(x, names.pop(0), stride=stride, depthwise=True))
        if f"{names[0]}.0.weight" not in self._unused:
            x = self.squeeze_and_excite(x, f"{names.pop(0)}.conc_se_layers.0")
        same_shape = stride == 1 and self._shape(names[0])[0] == width
        x = self.convolution(x, names[0])
        return self.op("Add", x, inputs) if same_shape else x

    def squeeze_and_excite(self, x: str, name: str) -> str:
        """Turn each channel up or down, by what all the channels heard in the whole clip."""
        means = self.op("GlobalAveragePool", x)
        hidden = self.op("Relu", self.dense(means, f"{name}.fc1", on_map=True))
        return self.op("Mul", x, self.op("Sigmoid", self.dense(hidden, f"{name}.fc2", on_map=True)))

    def convolution(self, x: str, name: str, *, stride: int = 1, depthwise: bool = False) -> str:
        """A convolution, and the batch normalisation that follows it."""
        channels, _, size, _ = self._shape(name)
        x = self.op(
            "Conv",
            x,
            self.weight(f"{name}.0.weight"),
            strides=[stride] * 2,
            pads=[size // 2] * 4,
            group=channels if depthwise else 1,
        )
        statistics = ("weight", "bias", "running_mean", "running_var")
        learnt = [self.weight(f"{name}.1.{one}") for one in statistics]
        return self.op("BatchNormalization", x, *learnt, epsilon=0.001)

    def dense(self, x: str, name: str, *, on_map: bool = False) -> str:
        """A dense layer. On a feature map of one cell, that is a 1×1 convolution."""
        bias = self.weight(f"{name}.bias")
        if on_map:
            return self.op("Conv", x, self.weight(f"{name}.weight", new_axes=(2, 3)), bias)
        return self.op("Gemm", x, self.weight(f"{name}.weight"), bias, transB=1)

    def op(self, kind: str, *inputs: str, **settings: Any) -> str:
        output = f"{kind}-{len(self._nodes)}"
        self._nodes.append(helper.make_node(kind, inputs, [output], **settings))
        return output

    def weight(self, name: str, new_axes: tuple[int, ...] = ()) -> str:
        values = np.expand_dims(self._unused.pop(name), new_axes)
        self._constants.append(numpy_helper.from_array(values, name))
        return name

    def _shape(self, convolution: str) -> tuple[int, ...]:
        return self._unused[f"{convolution}.0.weight"].shape

    def _serialised(self, *outputs: str) -> bytes:
        shapes: dict[str, Any] = {"spectrogram": [1, 1, None, None], "shares": [None, None]}
        graph = helper.make_graph(
            self._nodes,
            "EfficientAT",
            [helper.make_tensor_value_info(n, TensorProto.FLOAT, s) for n, s in shapes.items()],
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs],
            self._constants,
        )
        model = helper.make_model_gen_version(graph, opset_imports=[helper.make_opsetid("", 17)])
        return model.SerializeToString()

"""Turns the published weights of a BERT-family model into an int8 ONNX graph, without PyTorch.

The graph reads one unpadded sequence and uses onnxruntime's fused operators. That is quicker than
an exported graph, and a text's result never depends on the other texts of a batch.
"""

from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from onnx import ModelProto, NodeProto, TensorProto, helper, numpy_helper

Head = Literal["mean", "relevance"]  # a text's vector; one logit

# On processors without VNNI, sums of full-range int8 products overflow 16 bits.
WEIGHT_RANGE = 64


def build_graph(config: dict[str, Any], weights: dict[str, NDArray[Any]], head: Head) -> ModelProto:
    graph = _Graph(config, weights)
    hidden = graph.embeddings()
    layers = config["num_hidden_layers"]
    for number in range(layers):
        first_token_only = head == "relevance" and number == layers - 1
        hidden = graph.layer(f"encoder.layer.{number}", hidden, first_token_only)
    if head == "mean":
        output = graph.add("ReduceMean", hidden, axes=[1], keepdims=0)
    else:
        output = graph.exact_dense("classifier", graph.add("Tanh", graph.exact_dense("pooler.dense", hidden)))
    return graph.model(output)


class _Graph:
    def __init__(self, config: dict[str, Any], weights: dict[str, NDArray[Any]]) -> None:
        self._config = config
        self._weights = {name.removeprefix(f"{config['model_type']}."): value for name, value in weights.items()}
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    def add(self, operator: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        """Append a node, and return the name of its output."""
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        domain, _, operator = operator.rpartition(".")
        output = f"node{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, names, [output], domain=domain, **attributes))
        return output

    def embeddings(self) -> str:
        words, positions, types = (
            self._weights[f"embeddings.{kind}_embeddings.weight"] for kind in ("word", "position", "token_type")
        )
        word = self.add("Cast", self.add("Gather", words.astype(np.float16), "ids"), to=TensorProto.FLOAT)
        rest = self.add("Add", self.add("Gather", positions, "positions"), self.add("Gather", types, "types"))
        return self._add_and_normalise("embeddings.LayerNorm", word, rest)

    def layer(self, name: str, hidden: str, first_token_only: bool) -> str:
        key, value = (self._dense(f"{name}.attention.self.{part}", hidden) for part in ("key", "value"))
        if first_token_only:
            hidden = self.add("Gather", hidden, np.array([0]), axis=1)
        query = self._dense(f"{name}.attention.self.query", hidden)
        heads = self._config["num_attention_heads"]
        attended = self.add("com.microsoft.MultiHeadAttention", query, key, value, num_heads=heads)
        attended = self._dense(f"{name}.attention.output.dense", attended)
        hidden = self._add_and_normalise(f"{name}.attention.output.LayerNorm", attended, hidden)
        wide = self.add("com.microsoft.Gelu", self._dense(f"{name}.intermediate.dense", hidden))
        return self._add_and_normalise(f"{name}.output.LayerNorm", self._dense(f"{name}.output.dense", wide), hidden)

    def exact_dense(self, name: str, source: str) -> str:
        weight, bias = self._weight_and_bias(name)
        return self.add("Add", self.add("MatMul", source, weight.T), bias)

    def model(self, output: str) -> ModelProto:
        inputs = [helper.make_tensor_value_info(n, TensorProto.INT64, [1, "n"]) for n in ("ids", "types", "positions")]
        outputs = [helper.make_tensor_value_info(output, TensorProto.FLOAT, None)]
        graph = helper.make_graph(self._nodes, "bert", inputs, outputs, self._constants)
        operator_sets = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
        return helper.make_model(graph, opset_imports=operator_sets, ir_version=8)

    def _dense(self, name: str, source: str) -> str:
        weight, bias = self._weight_and_bias(name)
        scale = np.maximum(np.abs(weight).max(axis=1), 1e-9) / WEIGHT_RANGE
        quantised = np.round(weight.T / scale).astype(np.int8)
        return self.add("com.microsoft.DynamicQuantizeMatMul", source, quantised, scale, "", bias)

    def _add_and_normalise(self, name: str, source: str, skip: str) -> str:
        epsilon = self._config["layer_norm_eps"]
        summed = self.add("Add", source, skip)
        return self.add("LayerNormalization", summed, *self._weight_and_bias(name), epsilon=epsilon)

    def _weight_and_bias(self, name: str) -> tuple[NDArray[Any], NDArray[Any]]:
        return self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]

    def _constant(self, value: NDArray[Any]) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(value, name))
        return name

"""An int8 copy of an exported graph.

ONNX Runtime's dynamic quantization takes its scales from the whole batch, so a mention's answer
would depend on its neighbours. Here they are fixed, from the sizes of the features on a sample.
"""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from onnx import helper, numpy_helper

from sortal.inference.passages import Array, Batch
from sortal.training.export.int8_lstm import in_bytes, quantize_lstms

_SMALLEST = 2**14  # weights, below which a matrix is not worth it
# How much of a feature's size moves from the tokens to the weights (Xiao et al. 2023).
_SMOOTHING = 0.5


def quantize(source: Path, target: Path, sample: Sequence[Batch]) -> None:
    model = onnx.load(source)
    graph = model.graph
    large = {it.name for it in graph.initializer if np.prod(it.dims) >= _SMALLEST}
    products = [it for it in graph.node if it.op_type == "MatMul" and it.input[1] in large]
    writer = _Writer(graph, _ranges(model, sorted({it.input[0] for it in products}), sample))
    for node in graph.node:
        if node in products:
            writer.product(node)
        elif node.op_type == "Gather" and node.input[0] in large:
            writer.lookup(node)
        elif node.output[0] not in writer.written:
            writer.nodes.append(node)
    del graph.node[:]
    graph.node.extend(writer.nodes)
    model.opset_import.append(helper.make_opsetid("com.microsoft", 1))
    model = quantize_lstms(model)
    used = {name for node in model.graph.node for name in node.input}
    for unused in [it for it in model.graph.initializer if it.name in large - used]:
        model.graph.initializer.remove(unused)
    onnx.save(model, target)


def _ranges(model: onnx.ModelProto, names: list[str], sample: Sequence[Batch]) -> dict[str, Array]:
    """For each named tensor, each feature's least and greatest value: (2, features)."""
    if not names:
        return {}
    probe = onnx.ModelProto()
    probe.CopyFrom(model)
    present = {it.name for it in probe.graph.output}
    probe.graph.output.extend(onnx.ValueInfoProto(name=it) for it in names if it not in present)
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3
    session = onnxruntime.InferenceSession(
        probe.SerializeToString(), options, ["CPUExecutionProvider"]
    )
    ranges: dict[str, Array] = {}
    for batch in sample:
        arrays = session.run(names, {it.name: batch[it.name] for it in session.get_inputs()})
        for name, array in zip(names, arrays, strict=True):
            rows = array.reshape(-1, array.shape[-1])
            rows = np.vstack([rows, ranges.get(name, np.zeros_like(rows[0]))])
            ranges[name] = np.stack([rows.min(axis=0), rows.max(axis=0)])
    return ranges


class _Writer:
    """Collects the nodes of the new graph."""

    def __init__(self, graph: onnx.GraphProto, ranges: dict[str, Array]) -> None:
        self.graph, self.ranges = graph, ranges
        self.constants = {it.name: it for it in graph.initializer}
        self.users: defaultdict[str, list[onnx.NodeProto]] = defaultdict(list)
        for node in graph.node:
            for name in node.input:
                self.users[name].append(node)
        self.nodes: list[onnx.NodeProto] = []
        self.written: set[str] = set()
        self.rounded: dict[str, tuple[str, str, Array]] = {}

    def constant(self, value: object) -> str:
        name = f"int8/constant{len(self.graph.initializer)}"
        self.graph.initializer.append(numpy_helper.from_array(np.asarray(value), name))
        return name

    def add(self, op: str, *inputs: str, output: str = "", **attributes: object) -> str:
        output = output or f"int8/{op}{len(self.nodes)}"
        self.nodes.append(helper.make_node(op, inputs, [output], **attributes))
        self.written.add(output)
        return output

    def product(self, node: onnx.NodeProto) -> None:
        """Tokens times a matrix, and plus the bias that follows, if one does."""
        tokens, zero, steps = self._in_bytes(node.input[0])
        matrix = numpy_helper.to_array(self.constants[node.input[1]])
        weights, scales = map(self.constant, in_bytes(matrix.T * steps))
        inputs = [tokens, weights, self.constant(np.float32(127)), scales, zero]
        match self.users[output := node.output[0]]:
            case [user] if user.op_type == "Add":
                biases = [self.constants[it] for it in user.input if it in self.constants]
                if [it.dims for it in biases] == [[matrix.shape[1]]]:
                    inputs, output = [*inputs, "", biases[0].name], user.output[0]
        self.add("MatMulIntegerToFloat", *inputs, output=output, domain="com.microsoft")

    def _in_bytes(self, name: str) -> tuple[str, str, Array]:
        """A tensor as bytes, the byte that means 0, and what one step means for each feature."""
        if name not in self.rounded:
            peaks = np.abs(self.ranges[name]).max(axis=0) + 1e-6
            spread = np.maximum(peaks / np.median(peaks), 1) ** _SMOOTHING
            low, high = (self.ranges[name] / spread).min(), (self.ranges[name] / spread).max()
            step = np.float32(max(high - low, 1e-6) / 255)
            zero = self.constant(np.uint8(round(-low / step)))
            evened = self.add("Mul", name, self.constant(1 / spread))
            tokens = self.add("QuantizeLinear", evened, self.constant(step), zero)
            self.rounded[name] = tokens, zero, spread * step
        return self.rounded[name]

    def lookup(self, node: onnx.NodeProto) -> None:
        """Word vectors in 16 bits, which halves what there is to load."""
        table = numpy_helper.to_array(self.constants[node.input[0]])
        rows = self.add("Gather", self.constant(table.astype(np.float16)), node.input[1])
        self.add(
            "Cast", rows, output=node.output[0], to=helper.np_dtype_to_tensor_dtype(table.dtype)
        )

"""An int8 copy of an exported graph.

ONNX Runtime's own dynamic quantization takes one scale from the whole batch, so a mention's answer
would depend on its neighbours. Here each token has its own scale.
"""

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
    large = {it.name: it for it in graph.initializer if np.prod(it.dims) >= _SMALLEST}
    products: dict[str, list[onnx.NodeProto]] = {}  # by their shared input
    for node in graph.node:
        if node.op_type == "MatMul" and node.input[1] in large:
            products.setdefault(node.input[0], []).append(node)
    peaks = _peaks(model, list(products), sample)
    writer = _Writer(graph)
    for node in graph.node:
        if node.op_type == "MatMul" and node.input[1] in large:
            if group := products.pop(node.input[0], None):
                matrices = [numpy_helper.to_array(large[it.input[1]]) for it in group]
                writer.products(group, matrices, peaks[node.input[0]])
        elif node.op_type == "Gather" and node.input[0] in large:
            writer.lookup(node, numpy_helper.to_array(large[node.input[0]]))
        else:
            writer.nodes.append(node)
    del graph.node[:]
    graph.node.extend(writer.nodes)
    model.opset_import.append(helper.make_opsetid("com.microsoft", 1))
    model = quantize_lstms(model)
    used = {name for node in model.graph.node for name in node.input}
    for unused in [it for it in model.graph.initializer if it.name in large.keys() - used]:
        model.graph.initializer.remove(unused)
    onnx.save(model, target)


def _peaks(model: onnx.ModelProto, names: list[str], sample: Sequence[Batch]) -> dict[str, Array]:
    """For each named tensor, each feature's size on the sample, beside its token's largest."""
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
    peaks: dict[str, Array] = {}
    for batch in sample:
        arrays = session.run(names, {it.name: batch[it.name] for it in session.get_inputs()})
        for name, array in zip(names, arrays, strict=True):
            sizes = np.abs(array).reshape(-1, array.shape[-1])
            sizes /= sizes.max(axis=1, keepdims=True) + 1e-12
            peaks[name] = peaks.get(name, 0) + (sizes**4).sum(axis=0)
    return {name: it**0.25 for name, it in peaks.items()}


class _Writer:
    """Collects the nodes of the new graph."""

    def __init__(self, graph: onnx.GraphProto) -> None:
        self.graph = graph
        self.nodes: list[onnx.NodeProto] = []

    def constant(self, value: object) -> str:
        name = f"int8/constant{len(self.graph.initializer)}"
        self.graph.initializer.append(numpy_helper.from_array(np.asarray(value), name))
        return name

    def add(self, op: str, *inputs: str, output: str = "", **attributes: object) -> str:
        output = output or f"int8/{op}{len(self.nodes)}"
        self.nodes.append(helper.make_node(op, inputs, [output], **attributes))
        return output

    def products(self, group: list[onnx.NodeProto], matrices: list[Array], peaks: Array) -> None:
        """Several matrices times the same tokens, which are rounded once."""
        add, constant = self.add, self.constant
        spread = np.maximum(peaks / np.median(peaks + 1e-12), 1) ** _SMOOTHING
        evened = add("Mul", group[0].input[0], constant((1 / spread).astype(np.float32)))
        largest = add("ReduceMax", add("Abs", evened), constant(np.array([-1])))
        scale = add("Max", largest, constant(np.float32(1e-12)))
        zero = constant(np.uint8(128))
        rounded = add(
            "QuantizeLinear", add("Div", evened, scale), constant(np.float32(1 / 127)), zero
        )
        for node, matrix in zip(group, matrices, strict=True):
            weights, scales = map(constant, in_bytes((matrix.T * spread).astype(np.float32)))
            inputs = rounded, weights, constant(np.float32(1)), scales, zero
            product = add("MatMulIntegerToFloat", *inputs, domain="com.microsoft")
            add("Mul", product, scale, output=node.output[0])

    def lookup(self, node: onnx.NodeProto, table: Array) -> None:
        """Word vectors in 16 bits, which halves what there is to load."""
        rows = self.add("Gather", self.constant(table.astype(np.float16)), node.input[1])
        self.add(
            "Cast", rows, output=node.output[0], to=helper.np_dtype_to_tensor_dtype(table.dtype)
        )

"""Int8 LSTMs for an exported graph.

Each input token has its own scale, and the hidden state, which lies between -1 and 1, a fixed one.
"""

import numpy as np
import onnx
from onnx import inliner, numpy_helper, parser

from sortal.inference.passages import Array

# Seven bits, since products of full bytes overflow on processors without VNNI.
_WEIGHT_RANGE = 63

# x: (tokens, rows, inputs). y: (tokens, 1, rows, hidden). ONNX orders the gates i, o, f, c.
_LSTM = """
<domain: "sortal", opset_import: ["" : 18]>
Int8Lstm (x, h0, c0, w, w_scale, r, r_scale, bias) => (y) {
    step = Constant<value = float {0.007874016}>()
    zero = Constant<value = uint8 {128}>()
    tiny = Constant<value = float {0.000001}>()
    first = Constant<value = int64[1] {0}>()
    second = Constant<value = int64[1] {1}>()
    last = Constant<value = int64[1] {2}>()
    size = Abs(x)
    largest = ReduceMax(size, last)
    scale = Max(largest, tiny)
    unit = Div(x, scale)
    bytes = QuantizeLinear(unit, step, zero)
    h_start = Squeeze(h0, first)
    c_start = Squeeze(c0, first)
    h_end, c_end, states = Scan<num_scan_inputs = 2, body = cell (
        float[B,H] h, float[B,H] c, uint8[B,I] x_bytes, float[B,1] x_scale
    ) => (float[B,H] h_next, float[B,H] c_next, float[B,H] state) {
        x_sum = MatMulInteger(x_bytes, w, zero)
        x_float = Cast<to = 1>(x_sum)
        x_unit = Mul(x_float, w_scale)
        from_x = Mul(x_unit, x_scale)
        h_bytes = QuantizeLinear(h, step, zero)
        h_sum = MatMulInteger(h_bytes, r, zero)
        h_float = Cast<to = 1>(h_sum)
        from_h = Mul(h_float, r_scale)
        both = Add(from_x, from_h)
        gates = Add(both, bias)
        i, o, f, g = Split<axis = 1, num_outputs = 4>(gates)
        write = Sigmoid(i)
        show = Sigmoid(o)
        keep = Sigmoid(f)
        news = Tanh(g)
        kept = Mul(keep, c)
        written = Mul(write, news)
        c_next = Add(kept, written)
        squashed = Tanh(c_next)
        h_next = Mul(show, squashed)
        state = Identity(h_next)
    }>(h_start, c_start, bytes, scale)
    y = Unsqueeze(states, second)
}
"""


def quantize_lstms(model: onnx.ModelProto) -> onnx.ModelProto:
    """Rewrite the graph's one-way LSTM nodes."""
    graph = model.graph
    constants = {it.name: it for it in graph.initializer}
    for node in (node for node in graph.node if node.op_type == "LSTM"):
        w, r, bias = (numpy_helper.to_array(constants[name])[0] for name in node.input[1:4])
        values = [*in_bytes(w), *in_bytes(r), bias.reshape(2, -1).sum(axis=0)]
        names = [f"{node.name}/int8_{number}" for number in range(len(values))]
        graph.initializer.extend(map(numpy_helper.from_array, values, names))
        inputs = [node.input[0], *node.input[5:7], *names]
        node.CopyFrom(onnx.helper.make_node("Int8Lstm", inputs, node.output[:1], domain="sortal"))
    model.functions.append(parser.parse_function(_LSTM))
    model.opset_import.append(onnx.helper.make_opsetid("sortal", 1))
    return inliner.inline_local_functions(model)


def in_bytes(weights: Array) -> tuple[Array, Array]:
    """(outputs, inputs) as bytes (inputs, outputs), and each output's scale times the inputs'."""
    scale = np.maximum(np.abs(weights).max(axis=1), 1e-12) / _WEIGHT_RANGE
    return np.round(weights.T / scale).astype(np.int8), scale / 127

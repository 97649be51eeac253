"""What a model has to compute, and how fast this machine multiplies matrices.

Its imports wait until they are needed, since a timed command's peak memory counts its parent's.
"""

import os
import time
from concurrent.futures import ThreadPoolExecutor

_SIZE, _PRODUCTS = 1024, 100


def operations(model, data):
    """Multiplications and additions a mention, in the products with the weight matrices."""
    from safetensors.numpy import load_file

    import sortal
    from sortal.inference.readers import make_reader
    from sortal.inference.typer import open_subwords

    manifest = sortal.load(model).manifest
    reader = make_reader(manifest.settings.encoder, open_subwords(model, manifest))
    passages = reader.passages(list(sortal.read(data)))
    tokens = sum(len(it.ids) for it in passages) / sum(len(it.spans) for it in passages)
    return sum(
        2 * weights.size * (tokens if name.startswith("encoder.") else 1)
        for name, weights in load_file(model / "weights.safetensors").items()
        if weights.ndim == 2 and "embeddings" not in name and ".words." not in name
    )


def peak_rates():
    """Operations a second in ONNX Runtime, on all cores."""
    import numpy as np
    import onnxruntime
    from onnx import numpy_helper, parser

    options, rates, cores = onnxruntime.SessionOptions(), {}, os.cpu_count()
    options.intra_op_num_threads = 1
    for kind, graph, types in (
        ("fp32", "(float[N,N] x) => (float[N,N] y) { y = MatMul(x, w) }", "ff"),
        ("int8", "(uint8[N,N] x) => (int32[N,N] y) { y = MatMulInteger(x, w) }", "Bb"),
    ):
        model = parser.parse_model(f'<ir_version: 9, opset_import: ["" : 18]> product {graph}')
        x, w = (np.ones((_SIZE, _SIZE), dtype=it) for it in types)
        model.graph.initializer.append(numpy_helper.from_array(w, "w"))
        session = onnxruntime.InferenceSession(model.SerializeToString(), options)
        started = time.perf_counter()
        with ThreadPoolExecutor(cores) as pool:
            for _ in pool.map(session.run, [None] * _PRODUCTS, [{"x": x}] * _PRODUCTS):
                pass
        rates[kind] = 2 * _SIZE**3 * _PRODUCTS / (time.perf_counter() - started)
    return rates

"""Running a model's ONNX graphs."""

import math
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import onnxruntime

from sortal.errors import SortalError
from sortal.inference.folder import damaged
from sortal.inference.passages import Array, Batch

_PROVIDERS = {"cpu": "CPUExecutionProvider", "cuda": "CUDAExecutionProvider"}


def usable_cores(cgroup: Path = Path("/sys/fs/cgroup")) -> int:
    """The cores that this process may run on, within its container's quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    for files in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):
        with suppress(OSError, ValueError):  # no such control, or no limit
            quota, period = map(int, " ".join((cgroup / it).read_text() for it in files).split())
            if quota > 0:
                return min(cores or 1, math.ceil(quota / period))
    return cores or 1


class Graphs:
    """A chain of graphs. Each takes the arrays that it names, from the batch or the one before."""

    def __init__(self, paths: Sequence[Path], device: str = "cpu") -> None:
        if device not in _PROVIDERS:
            raise SortalError(f'there is no device "{device}". Give cpu or cuda.')
        self.sessions = [_open(path, device) for path in paths]
        self.inputs = [[it.name for it in session.get_inputs()] for session in self.sessions]
        self.outputs = [[it.name for it in session.get_outputs()] for session in self.sessions]
        self.widths = {it.name: it.shape[-1] for it in self.sessions[-1].get_outputs()}

    def run_one(self, number: int, arrays: Batch) -> Batch:
        """The arrays, and that graph's outputs."""
        given = {name: arrays[name] for name in self.inputs[number]}
        results: list[Array] = self.sessions[number].run(None, given)
        return arrays | dict(zip(self.outputs[number], results, strict=True))

    def run(self, arrays: Batch) -> Batch:
        for number in range(len(self.sessions)):
            arrays = self.run_one(number, arrays)
        return arrays


def _open(path: Path, device: str) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3
    options.intra_op_num_threads = 1  # batches run side by side instead, which wastes less
    # Every batch has its own shape, so a plan kept for each would only grow.
    options.enable_mem_pattern = False
    no_cuda = SortalError(
        "ONNX Runtime cannot use CUDA here.\n"
        'Run: pip uninstall onnxruntime && pip install "onnxruntime-gpu[cuda,cudnn]"'
    )
    if _PROVIDERS[device] not in onnxruntime.get_available_providers():
        raise no_cuda
    if device == "cuda":
        onnxruntime.preload_dlls()
    try:
        session = onnxruntime.InferenceSession(str(path), options, providers=[_PROVIDERS[device]])
    except Exception as error:  # the library has no common error class
        raise damaged(path, error) from None
    if _PROVIDERS[device] not in session.get_providers():  # it falls back to the CPU by itself
        raise no_cuda
    return session

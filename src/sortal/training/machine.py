"""The device and the precision that suit this machine."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import torch
from accelerate import Accelerator

from sortal.errors import SortalError


class Machine:
    def __init__(self, precision: str) -> None:
        self.accelerator = Accelerator()
        if self.accelerator.num_processes > 1:
            raise SortalError("training runs in one process. Start it without `accelerate launch`.")
        self.device: torch.device = self.accelerator.device
        self.bf16 = _has_fast_bf16(self.device) if precision == "auto" else precision == "bf16"

    def __str__(self) -> str:
        return f"{self.device.type} in {'bf16' if self.bf16 else 'fp32'}"

    def autocast(self) -> torch.autocast:
        # Not Accelerate's mixed precision, which is fixed for the life of the process.
        return torch.autocast(self.device.type, dtype=torch.bfloat16, enabled=self.bf16)

    @contextmanager
    def repeatable(self) -> Iterator[None]:
        """Ask CUDA for kernels that give the same result every time, as the CPU's do."""
        ask = self.device.type == "cuda" and not torch.are_deterministic_algorithms_enabled()
        if ask:
            os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
            torch.use_deterministic_algorithms(True, warn_only=True)
        try:
            yield
        finally:
            if ask:
                torch.use_deterministic_algorithms(False)


def _has_fast_bf16(device: torch.device) -> bool:
    """Emulated bf16 is slower than fp32, so it takes the instructions themselves."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))

"""The device and the precision that suit this machine."""

import logging
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import torch
from accelerate import Accelerator
from torch import Tensor

from sortal.inference.graphs import usable_cores
from sortal.progress import log


class Machine:
    def __init__(self, precision: str) -> None:
        self.accelerator = Accelerator(cpu=not torch.accelerator.is_available())
        self.processes: int = self.accelerator.num_processes
        self.rank: int = self.accelerator.process_index
        self.is_main = self.rank == 0
        if not self.is_main:
            log.setLevel(logging.ERROR)
        torch.set_num_threads(min(torch.get_num_threads(), usable_cores()))
        self.device: torch.device = self.accelerator.device
        self.bf16 = _has_fast_bf16(self.device) if precision == "auto" else precision == "bf16"

    def __str__(self) -> str:
        several = f", {self.processes} processes" if self.processes > 1 else ""
        return f"{self.device.type} in {'bf16' if self.bf16 else 'fp32'}{several}"

    def joined(self, own: Tensor, sizes: list[int]) -> Tensor:
        """Every process's rows, in order of rank. Gradients flow into this process's own."""
        if self.processes == 1:
            return own
        before, after = sum(sizes[: self.rank]), sum(sizes[self.rank + 1 :])
        placed = torch.nn.functional.pad(own, (0, 0, before, after))
        everyone: Tensor = self.accelerator.reduce(placed.detach(), "sum")
        return everyone + (placed - placed.detach())

    def sum_gradients(self, parameters: Iterable[Tensor]) -> None:
        if self.processes == 1:
            return
        parameters = list(parameters)
        own = [torch.zeros_like(it) if it.grad is None else it.grad for it in parameters]
        summed = self.accelerator.reduce(torch.cat([it.flatten() for it in own]), "sum")
        for it, gradient in zip(parameters, summed.split([it.numel() for it in own]), strict=True):
            it.grad = gradient.view_as(it)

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

"""Minimising a loss over a few parameters, on all its data at once."""

from collections.abc import Callable

import torch
from torch import Tensor

_STEPS = 15


def minimise(loss: Callable[[], Tensor], parameters: list[Tensor]) -> None:
    optimizer = torch.optim.LBFGS(parameters, max_iter=_STEPS, line_search_fn="strong_wolfe")

    def evaluate() -> Tensor:
        optimizer.zero_grad()
        (value := loss()).backward()
        return value.detach()

    optimizer.step(evaluate)

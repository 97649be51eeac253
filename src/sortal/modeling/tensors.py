"""Between the arrays that readers make and the tensors that modules take."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from sortal.inference.passages import Array, Batch


def to_tensors(batch: Batch, device: torch.device) -> dict[str, Tensor]:
    return {name: torch.from_numpy(array).to(device) for name, array in batch.items()}


def on_arrays(module: nn.Module) -> Callable[[Batch], Array]:
    """The module as a function of arrays, in evaluation mode and with no gradients."""
    module.eval()
    device = next(module.parameters()).device

    @torch.no_grad()
    def run(batch: Batch) -> Array:
        output: Tensor = module(**to_tensors(batch, device))
        return output.float().cpu().numpy()

    return run

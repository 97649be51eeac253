"""Between the arrays that readers make and the tensors that modules take."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from sortal.inference.passages import Array, Batch


def to_tensors(batch: Batch, device: torch.device) -> tuple[Tensor, ...]:
    return tuple(torch.from_numpy(array).to(device) for array in batch.values())


def on_arrays(module: nn.Module) -> Callable[[Batch], Array]:
    """An encoder's vectors, or a network's logits, in evaluation mode and with no gradients."""
    module.eval()
    device = next(module.parameters()).device

    @torch.no_grad()
    def run(batch: Batch) -> Array:
        output = module(*to_tensors(batch, device))
        values: Tensor = output if isinstance(output, Tensor) else output.logits
        return values.float().cpu().numpy()

    return run

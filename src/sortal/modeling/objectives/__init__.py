"""Objectives: what a candidate set teaches."""

import torch
from torch import Tensor, nn

from sortal.modeling.network import Outputs
from sortal.modeling.objectives import candidates as losses
from sortal.modeling.objectives.clsc import clsc_loss
from sortal.settings import ObjectiveSettings
from sortal.taxonomy import Taxonomy

# Each objective's classification loss, and the weights that it has unless they are set:
# of ancestors (Xu and Barbosa 2018) and of CLSC (Chen et al. 2019), both from Table 4 for BBN.
_RECIPES = {
    "marginal": (losses.marginal, 0.0, 0.0),
    "clean-only": (losses.clean_only, 0.0, 0.0),
    "partial-label": (losses.partial_label, 0.0, 0.0),
    "hierarchy": (losses.partial_label, 0.4, 0.0),
    "clsc": (losses.clean_only, 0.0, 1.5),
    "clsc-printed": (losses.clean_only, 0.0, 1.5),
}


class Objective(nn.Module):
    """A classification loss, optionally hierarchy-aware, plus optionally CLSC."""

    parents: Tensor

    def __init__(self, settings: ObjectiveSettings, taxonomy: Taxonomy) -> None:
        super().__init__()
        self.settings = settings
        self.classify, self.ancestor_weight, self.clsc_weight = _RECIPES[settings.name]
        if settings.ancestor_weight is not None:
            self.ancestor_weight = settings.ancestor_weight
        if settings.clsc_weight is not None:
            self.clsc_weight = settings.clsc_weight
        self.register_buffer("parents", torch.tensor(taxonomy.parent_class))

    def forward(self, outputs: Outputs, candidates: Tensor) -> Tensor:
        """candidates: (mentions, classes), boolean, at least one a row."""
        log_p = outputs.logits.float().log_softmax(dim=1)
        if self.ancestor_weight:
            log_p = losses.credit_ancestors(log_p, self.parents, self.ancestor_weight)
        loss = self.classify(log_p, candidates)
        if self.clsc_weight:
            loss = loss + self.clsc_weight * clsc_loss(
                outputs.vectors,
                candidates,
                chain_length=self.settings.chain_length,
                propagation_steps=self.settings.propagation_steps,
                as_printed=self.settings.name == "clsc-printed",
            )
        return loss

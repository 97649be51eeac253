"""How far judges agree on yes-or-no decisions."""

from collections.abc import Sequence
from math import comb


def agreement(yeses: Sequence[int], judges: int) -> dict[str, float | None]:
    """Pairwise agreement and Fleiss's kappa, from how many judges said yes to each decision.

    Each is None where it is not defined: with no pair of judges, or with only one kind of answer.
    """
    if not yeses or judges < 2:
        return {"pairwise_agreement": None, "fleiss_kappa": None}
    agreeing = sum(comb(yes, 2) + comb(judges - yes, 2) for yes in yeses)
    observed = agreeing / (len(yeses) * comb(judges, 2))
    share = sum(yeses) / (len(yeses) * judges)
    by_chance = share**2 + (1 - share) ** 2
    kappa = (observed - by_chance) / (1 - by_chance) if by_chance < 1 else None
    return {"pairwise_agreement": observed, "fleiss_kappa": kappa}

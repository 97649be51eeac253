"""The settings of one collection, which are fixed when its store is made."""

from msgspec import Struct

from sortal.errors import SortalError, excerpt


class Plan(Struct, frozen=True, kw_only=True):
    solo: bool  # one round, and one answer a mention
    suggested: bool  # a model's types were shown
    order: str  # "random" or "uncertain"
    proposers: int
    judges: int
    agree: int
    negatives: int
    same_annotators: bool  # those who proposed a mention's types may judge them too
    seed: int

    def quota(self, round: int) -> int:
        """The answers that a mention needs in a round."""
        return 1 if self.solo else self.proposers if round == 1 else self.judges

    def check(self) -> None:
        for name in ("proposers", "judges", "agree", "negatives"):
            if getattr(self, name) < 1:
                raise SortalError(f"--{name} must be at least 1, not {getattr(self, name)}.")
        if self.agree > self.judges:
            raise SortalError(
                f"{self.agree} of {self.judges} judges can never agree.\n"
                f"Give --agree at most {self.judges}."
            )
        if self.order not in ("random", "uncertain"):
            raise SortalError(f'--order is "random" or "uncertain", not {excerpt(self.order)}.')
        if self.order == "uncertain" and not self.suggested:
            raise SortalError("--order uncertain goes by a model's scores. Give --model.")

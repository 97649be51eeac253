"""Every choice that shapes a model. A preset is a TOML file of these."""

from typing import Annotated, Literal

from msgspec import Meta, Struct, field

Count = Annotated[int, Meta(ge=1)]
Amount = Annotated[float, Meta(ge=0)]
Share = Annotated[float, Meta(ge=0, le=1)]
Rate = Annotated[float, Meta(ge=0, lt=1)]
Window = Annotated[int, Meta(ge=16)]

_TEMPLATE = "{left}{mention} and any other {mask}{right}"


class _Section(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    pass


class EncoderSettings(_Section, frozen=True):
    kind: Literal["span", "cloze"] = "span"
    name: str = "sentence-transformers/all-MiniLM-L6-v2"
    window: Window = 128
    template: str = _TEMPLATE
    dropout: Rate = 0.0


class ObjectiveSettings(_Section, frozen=True):
    name: Literal[
        "marginal", "clean-only", "partial-label", "hierarchy", "clsc", "clsc-printed"
    ] = "marginal"
    ancestor_weight: Amount | None = None
    clsc_weight: Amount | None = None
    chain_length: Count = 12
    propagation_steps: Count = 200


class TeacherSettings(_Section, frozen=True):
    use: Literal["auto", "always", "never"] = "auto"
    name: str = "distilbert/distilroberta-base"
    window: Window = 48
    template: str = _TEMPLATE
    mentions: Count = 40_000


class TrainingSettings(_Section, frozen=True):
    seed: Annotated[int, Meta(ge=0, lt=2**32)] = 0
    epochs: Count | None = None
    batch_tokens: Count = 1000
    learning_rate: Amount = 1.5e-4
    head_learning_rate: Amount = 2e-3
    warmup: Rate = 0.06
    dev_checks: Count = 4
    precision: Literal["auto", "fp32", "bf16"] = "auto"
    checkpoint_seconds: Amount = 60


class Settings(_Section, frozen=True):
    encoder: EncoderSettings = field(default_factory=EncoderSettings)
    objective: ObjectiveSettings = field(default_factory=ObjectiveSettings)
    teacher: TeacherSettings = field(default_factory=TeacherSettings)
    training: TrainingSettings = field(default_factory=TrainingSettings)

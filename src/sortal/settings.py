"""Every choice that shapes a model. A preset is a TOML file of these."""

from typing import Annotated, Literal

from msgspec import Meta, Struct, field

Count = Annotated[int, Meta(ge=1)]
Amount = Annotated[float, Meta(ge=0)]
Rate = Annotated[float, Meta(ge=0, lt=1)]
Window = Annotated[int, Meta(ge=16)]

_TEMPLATE = "{left}{mention} and any other {mask}{right}"


class _Section(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    pass


class EncoderSettings(_Section, frozen=True):
    kind: Literal["span", "cloze", "static", "nfetc", "attentive", "choi"] = "span"
    name: str = "intfloat/e5-small-v2"
    window: Window = 128
    template: str = _TEMPLATE
    dropout: Rate = 0.0
    int8: bool = True
    # For the static encoder:
    static_size: Count = 192
    static_layers: Count = 2
    static_views: Count = 1
    # For the encoders on word vectors:
    frequent_words: Count = 100_000
    context_words: Count = 10
    max_words: Count = 64
    max_mention_words: Count = 30
    position_size: Count = 50
    lstm_size: Count = 100
    attention_size: Count = 100
    output_dropout: Rate = 0.0


class HeadSettings(_Section, frozen=True):
    kind: Literal["tree", "sigmoid"] = "tree"
    hidden_layers: Annotated[int, Meta(ge=0)] = 0
    hidden_size: Count = 512
    batch_norm: bool = False
    likeliest: bool = False
    granularities: tuple[Count, ...] = ()
    positive_weight: Annotated[float, Meta(gt=0)] = 1.0
    finds_mentions: bool = True


class ObjectiveSettings(_Section, frozen=True):
    name: Literal[
        "marginal", "clean-only", "partial-label", "hierarchy", "clsc", "clsc-printed"
    ] = "marginal"
    noisy: bool = True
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
    rivals: tuple[str, ...] = ()


class TrainingSettings(_Section, frozen=True):
    seed: Annotated[int, Meta(ge=0, lt=2**32)] = 0
    epochs: Count | None = None
    steps: Count | None = None
    batch_tokens: Count = 1000
    batch_size: Count | None = None
    equal_sources: bool = False
    longest_mention: Count | None = None
    optimizer: Literal["adamw", "adam"] = "adamw"
    weight_decay: Amount = 0.01
    learning_rate: Amount = 1e-4
    head_learning_rate: Amount = 2e-3
    schedule: Literal["linear", "constant"] = "linear"
    warmup: Rate = 0.06
    dev_checks: Count = 2
    dev_metric: Literal["strict_accuracy", "macro_f1"] = "strict_accuracy"
    calibrate: bool = True
    precision: Literal["auto", "fp32", "bf16"] = "auto"
    checkpoint_seconds: Amount = 60


class Settings(_Section, frozen=True):
    encoder: EncoderSettings = field(default_factory=EncoderSettings)
    head: HeadSettings = field(default_factory=HeadSettings)
    objective: ObjectiveSettings = field(default_factory=ObjectiveSettings)
    teacher: TeacherSettings = field(default_factory=TeacherSettings)
    training: TrainingSettings = field(default_factory=TrainingSettings)

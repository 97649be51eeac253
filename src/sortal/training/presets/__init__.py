"""Settings from a preset, which is a TOML file, with single values laid over it."""

import re
import tomllib
from collections.abc import Mapping
from importlib import resources
from pathlib import Path
from typing import Any

import msgspec

from sortal.errors import SortalError, excerpt, suggestion
from sortal.files import PathLike, read_lines
from sortal.settings import ObjectiveSettings, Settings


class Range(msgspec.Struct, forbid_unknown_fields=True):
    low: int | float
    high: int | float
    log: bool = False


Space = dict[str, Range | list[bool | int | float | str]]
_SEARCH = "search."


def preset_names() -> list[str]:
    files = resources.files(__name__).iterdir()
    return sorted(it.name.removesuffix(".toml") for it in files if it.name.endswith(".toml"))


def load_settings(preset: PathLike | Settings, overrides: Mapping[str, Any]) -> Settings:
    """`overrides` has keys such as "training.epochs". Numbers may be given as text."""
    sections = msgspec.to_builtins(Settings())
    known = [f"{section}.{key}" for section in sections for key in sections[section]]
    values = (
        _dotted(msgspec.to_builtins(preset))
        if isinstance(preset, Settings)
        else _read_preset(preset)
    )
    for key, value in (values | dict(overrides)).items():
        if key.startswith(_SEARCH):
            continue
        if key not in known:
            raise SortalError(f"there is no setting {excerpt(key)}.{suggestion(key, known)}")
        section, name = key.split(".")
        if isinstance(sections[section][name], tuple | list) and isinstance(value, str):
            value = re.findall(r"[^\s,\[\]]+", value)
        sections[section][name] = value
        try:
            msgspec.convert(sections, Settings, strict=False)
        except msgspec.ValidationError as error:
            reason = str(error).split(" - at ")[0]
            raise SortalError(
                f"{key} cannot be {excerpt(value)}: {_choices(section, name) or reason}."
            ) from None
    settings = msgspec.convert(sections, Settings, strict=False)
    is_default = msgspec.structs.replace(settings.objective, noisy=True) == ObjectiveSettings()
    if settings.head.kind == "sigmoid" and (not is_default or settings.teacher.use == "always"):
        raise SortalError("the sigmoid head has its own loss, and takes no objective or teacher.")
    return settings


def load_space(preset: PathLike) -> Space:
    """The preset's [search] table: for each setting, a list of choices or a range."""
    table = {
        k.removeprefix(_SEARCH): v for k, v in _read_preset(preset).items() if k.startswith(_SEARCH)
    }
    try:
        space = msgspec.convert(table, Space)
    except msgspec.ValidationError as error:
        raise SortalError(
            f"{preset}: a search takes a list, or {{ low = 1, high = 9, log = false }}: {error}."
        ) from None
    for key, choices in space.items():
        ends = [choices.low, choices.high] if isinstance(choices, Range) else choices
        for value in ends:
            load_settings(preset, {key: value})
        if isinstance(choices, Range):
            if choices.low > choices.high or (choices.log and choices.low <= 0):
                raise SortalError(f"{preset}: {key} needs low below high, and above 0 for log.")
        elif not choices:
            raise SortalError(f"{preset}: {key} has no choices.")
    return space


def _choices(section: str, name: str) -> str:
    fields = msgspec.structs.fields(getattr(Settings(), section))
    kind = msgspec.inspect.type_info(next(it.type for it in fields if it.name == name))
    if isinstance(kind, msgspec.inspect.LiteralType):
        return "the choices are " + ", ".join(map(str, kind.values))
    return ""


def _read_preset(preset: PathLike) -> dict[str, Any]:
    """A preset's values by dotted key, over those of the built-in one that it `extends`."""
    if preset in preset_names():
        text = resources.files(__name__).joinpath(f"{preset}.toml").read_text("utf-8")
    elif Path(preset).is_file():
        text = "".join(line for _, line in read_lines(preset))
    else:
        raise _no_preset(preset)
    try:
        tables = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise SortalError(f"{preset} is not TOML: {error}.") from None
    values: dict[str, Any] = {}
    if (base := tables.pop("extends", None)) is not None:
        if base not in preset_names():
            raise _no_preset(base)
        values = _read_preset(base)
    if "search" in tables and preset not in preset_names():  # a user's search stands alone
        values = {key: value for key, value in values.items() if not key.startswith(_SEARCH)}
    return values | _dotted(tables)


def _dotted(table: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    values: dict[str, Any] = {}
    for key, value in table.items():
        if isinstance(value, dict) and "low" not in value:
            values |= _dotted(value, f"{prefix}{key}.")
        else:
            values[prefix + key] = value
    return values


def _no_preset(name: object) -> SortalError:
    return SortalError(
        f'there is no preset "{name}". Give a TOML file, or one of {", ".join(preset_names())}.'
    )

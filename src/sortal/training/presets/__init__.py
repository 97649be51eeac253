"""Settings from a preset, which is a TOML file, with single values laid over it."""

import tomllib
from collections.abc import Mapping
from importlib import resources
from pathlib import Path
from typing import Any

import msgspec

from sortal.errors import SortalError, excerpt, suggestion
from sortal.files import PathLike, read_lines
from sortal.settings import Settings


def preset_names() -> list[str]:
    files = resources.files(__name__).iterdir()
    return sorted(it.name.removesuffix(".toml") for it in files if it.name.endswith(".toml"))


def load_settings(preset: PathLike, overrides: Mapping[str, Any]) -> Settings:
    """`overrides` has keys such as "training.epochs". Numbers may be given as text."""
    sections = msgspec.to_builtins(Settings())
    known = [f"{section}.{key}" for section in sections for key in sections[section]]
    for key, value in (_read_preset(preset) | dict(overrides)).items():
        if key not in known:
            raise SortalError(f"there is no setting {excerpt(key)}.{suggestion(key, known)}")
        section, name = key.split(".")
        sections[section][name] = value
        try:
            msgspec.convert(sections, Settings, strict=False)
        except msgspec.ValidationError as error:
            reason = str(error).split(" - at ")[0]
            raise SortalError(
                f"{key} cannot be {excerpt(value)}: {_choices(section, name) or reason}."
            ) from None
    return msgspec.convert(sections, Settings, strict=False)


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
    except tomllib.TOMLDecodeError as error:
        raise SortalError(f"{preset} is not TOML: {error}.") from None
    values = {}
    if (base := tables.pop("extends", None)) is not None:
        if base not in preset_names():
            raise _no_preset(base)
        values = _read_preset(base)
    for section, table in tables.items():
        if isinstance(table, dict):
            values |= {f"{section}.{key}": value for key, value in table.items()}
        else:
            values[section] = table
    return values


def _no_preset(name: object) -> SortalError:
    return SortalError(
        f'there is no preset "{name}". Give a TOML file, or one of {", ".join(preset_names())}.'
    )

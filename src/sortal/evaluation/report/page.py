"""What was gathered, as one HTML file. Every list in it has a fixed most."""

import base64
import hashlib
from collections import Counter
from collections.abc import Iterable, Mapping, Set
from importlib.resources import files
from typing import Any, NamedTuple

import jinja2

from sortal.errors import listing
from sortal.evaluation.report import charts
from sortal.evaluation.report.cases import Case
from sortal.evaluation.report.mistakes import Mistakes
from sortal.formats.flattening import around
from sortal.taxonomy import lineage, terminal_types

_CONTEXT_CHARACTERS = 140
_MOST_TYPES = 20_000
_INLINED = ("page.js", "page.css")


class Side(NamedTuple):
    """One model's column."""

    name: str
    scores: dict[str, Any]
    mistakes: Mistakes
    provenance: dict[str, Any]
    mapped: list[Case]
    places: list[list[float]]


def render(
    sides: list[Side],
    data_names: list[str],
    right: Mapping[tuple[bool, ...], int],
    notes: Counter[str],
) -> str:
    """right: how many mentions each combination of the models gets right."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    environment.filters.update(
        percent=lambda share: f"{100 * share:.1f}",
        number="{:,}".format,
        listing=listing,
        context=_context,
        types=_types,
        clip=_clip,
        reliability=charts.reliability,
    )
    script, style = (files(__package__).joinpath(it).read_text("utf-8") for it in _INLINED)
    rows = _type_rows(sides)
    notes["Rare types left out of the table"] = max(len(rows) - _MOST_TYPES, 0)
    return environment.get_template("page.html").render(
        sides=sides,
        data_names=data_names,
        right=right,
        notes=+notes,
        curves=charts.training_curves([side.provenance for side in sides]),
        data={"types": rows[:_MOST_TYPES], **_map(sides)},
        script=script,
        style=style,
        script_hash=_hash(script),
        style_hash=_hash(style),
    )


def _hash(source: str) -> str:
    """By which the page's security policy knows its own script and style, and runs no other."""
    return base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()


def _clip(text: object, length: int = _CONTEXT_CHARACTERS) -> str:
    return whole if len(whole := str(text)) <= length else f"{whole[:length]}…"


def _context(case: Case) -> tuple[str, str, str]:
    """The text before the mention, its own, and that after."""
    text, [mention] = case.record["text"], case.record["mentions"]
    first, past = around(case.record, mention, _CONTEXT_CHARACTERS)
    return (
        "… " * (first > 0) + text[first : mention["start"]],
        _clip(text[mention["start"] : mention["end"]]),
        text[mention["end"] : past] + " …" * (past < len(text)),
    )


def _types(types: Iterable[str]) -> str:
    return listing(map(_clip, sorted(terminal_types(types)))) or "no type"


def _type_rows(sides: list[Side]) -> list[list[Any]]:
    """The name, the gold count, then each model's count, precision, recall and F1, and the gain.

    A precision with no prediction, or a recall with no gold mention, is None.
    """
    tables = [side.scores["per_type"] for side in sides]
    rows = []
    for name in sorted({name for table in tables for name in table}, key=lineage):
        own = [table.get(name, {"gold": 0, "predicted": 0}) for table in tables]
        row = [_clip(name), own[0]["gold"]]
        for it in own:
            known = it["predicted"], it["gold"], it["predicted"] + it["gold"]
            pairs = zip(("precision", "recall", "f1"), known, strict=True)
            row += [it["predicted"], *(round(100 * it[key], 1) if n else None for key, n in pairs)]
        if len(own) == 2:
            row.append(round(100 * (own[1]["f1"] - own[0]["f1"]), 1) if row[1] else None)
        rows.append(row)
    return sorted(rows, key=lambda row: -row[1])


def _map(sides: list[Side]) -> dict[str, Any]:
    """The mentions that all the maps share, and each model's place and answer for them."""
    cases = sides[0].mapped
    frequency = Counter(name for case in cases for name in case.gold)

    def commonest(types: Set[str]) -> str:
        return _clip(max(sorted(types), key=frequency.__getitem__, default="no type"))

    mentions = [
        {
            "context": _context(case),
            "gold": _types(case.gold),
            "top": commonest({lineage(name)[0] for name in case.gold}),
            "specific": commonest(terminal_types(case.gold)),
        }
        for case in cases
    ]
    maps = [
        [
            [*place, _types(case.predicted), round(100 * case.confidence), case.is_false]
            for place, case in zip(side.places, side.mapped, strict=False)
        ]
        for side in sides
    ]
    return {"mentions": mentions, "maps": maps}

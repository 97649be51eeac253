"""A types file: one type a line, then optionally a tab and a description."""

import os
import re
from collections.abc import Iterable
from itertools import islice

from sortal.errors import SortalError, excerpt, located
from sortal.files import PathLike, plain_suffix, read_lines
from sortal.formats.table import SEPARATORS, Layout, peek, read_cells
from sortal.taxonomy import Taxonomy, check_type_name

_LAYOUT = Layout(
    {"type": ["type", "types"], "description": ["description", "definition"]},
    lambda columns: {"type", "description"} <= columns,
)
_BULLET = re.compile(r"^([-*•]|\d+[.)])\s+")

TypesSource = PathLike | Iterable[str]


def read_taxonomy(source: TypesSource) -> Taxonomy:
    """The taxonomy of a types file, or of a list of type names."""
    if isinstance(source, str | os.PathLike):
        where, descriptions = os.fspath(source), _read_file(source)
    else:
        where, descriptions = "types", dict.fromkeys(source, "")
    with located(where):
        if not descriptions:
            raise SortalError("there are no types in it. Write one a line.")
        for name in descriptions:
            check_type_name(name)
        taxonomy = Taxonomy(descriptions, {name: it for name, it in descriptions.items() if it})
        taxonomy.check_spellings()
    return taxonomy


def _read_file(path: PathLike) -> dict[str, str]:
    opening, lines = peek(read_lines(path))
    header = _LAYOUT.find_header(opening)
    separator = header.separator if header else "," if plain_suffix(path) == ".csv" else "\t"
    descriptions: dict[str, str] = {}
    body = islice(lines, header.position + 1 if header else 0, None)
    for number, cells in read_cells(body, separator, os.fspath(path)):
        bare = {"type": cells[0], "description": " ".join(cells[1:])}
        row = dict(zip(header.columns, cells, strict=False)) if header else bare
        name = _BULLET.sub("", row.get("type", "").strip())
        if cells[0].startswith("#") or (name.endswith(":") and not descriptions):
            continue
        if name.casefold() in _LAYOUT.headings["type"] and not descriptions:
            continue
        with located(f"{path}, line {number}"):
            _check_entry(name)
        descriptions[name] = row.get("description", "").strip()
    first, *others = descriptions or [""]
    if " " in first and others and all(it[0] == "/" != first[0] for it in others):
        raise SortalError(
            f"{path}: {excerpt(first)} looks like a title, since the other types are paths.\n"
            "Put # before a title, or / before a type."
        )
    return descriptions


def _check_entry(name: str) -> None:
    check_type_name(name)
    if any(mark in name for mark in SEPARATORS) or ": " in name:
        raise SortalError(
            f"{excerpt(name)} is not one type.\n"
            "Write one type a line, and put a tab before its description."
        )

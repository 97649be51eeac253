"""A types file: one type a line, then optionally a tab and a description."""

import os
from collections.abc import Iterable

from sortal.errors import SortalError, excerpt, located
from sortal.files import PathLike, plain_suffix, read_lines
from sortal.formats.table import SEPARATORS, Layout, peek, read_cells
from sortal.taxonomy import Taxonomy, check_type_name

_LAYOUT = Layout(
    {"type": ["type", "types"], "description": ["description", "definition"]},
    lambda columns: {"type", "description"} <= columns,
)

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
    for number, cells in read_cells(lines, separator, os.fspath(path)):
        if (header and number <= header.position + 1) or cells[0].startswith("#"):
            continue
        at = header.columns.index("type") if header else 0
        name = "".join(cells[at : at + 1]).strip()
        if not descriptions and name.casefold() in _LAYOUT.headings["type"]:
            continue
        with located(f"{path}, line {number}"):
            check_type_name(name)
            if any(mark in name for mark in SEPARATORS):
                raise SortalError(
                    f"{excerpt(name)} is not one type.\n"
                    "Write one type a line, and put a tab before its description."
                )
        descriptions[name] = " ".join(cells[:at] + cells[at + 1 :]).strip()
    return descriptions

"""A knowledge base as a table: name and types, and optionally aliases, an id and a title."""

from itertools import chain, islice

from sortal.errors import SortalError, excerpt
from sortal.files import Lines
from sortal.formats.table import Layout, peek, read_table, split_types
from sortal.labeling.kb.store import KnowledgeBase

_CHECKED_ROWS = 1000
_LAYOUT = Layout(
    {
        "name": ["name", "names", "entity name", "term", "entity", "label"],
        "types": [
            "types",
            "type",
            "entity type",
            "category",
            "categories",
            "kind",
            "class",
            "label",
        ],
        "aliases": ["aliases", "alias", "synonyms"],
        "id": ["id", "qid", "entity id"],
        "title": ["wikipedia", "title", "wikipedia title"],
    },
    lambda columns: {"name", "types"} <= columns,
)


def read(lines: Lines, file: str, kb: KnowledgeBase) -> None:
    opening, lines = peek(lines)
    rows = read_table(lines, file, _LAYOUT, bare=("name", "types"))
    if _LAYOUT.find_header(opening) is None:
        first = list(islice(rows, _CHECKED_ROWS))
        _check_order([row.get("types", "").strip() for _, row in first], file)
        rows = chain(first, rows)
    for number, row in rows:
        name, identity, title = (row.get(it, "").strip() for it in ("name", "id", "title"))
        if not (name or identity or title):
            raise SortalError(f"{file}, line {number}: the row has no name. Add one, or delete it.")
        aliases = row.get("aliases", "")
        names = [name, *aliases.split("|" if "|" in aliases else ";")] if aliases else [name]
        names = list(filter(str.strip, names))
        kb.has_identifiers |= bool(identity or title)
        types = split_types(row.get("types", ""))
        kb.note_capitals(names, kb.add(identity or title or name, names, types, title))


def _check_order(cells: list[str], file: str) -> None:
    """With no header, a second column that hardly repeats is more likely names than types."""
    if len(set(cells)) > max(0.8 * len(cells), 4) and not cells[-1].startswith("/"):
        raise SortalError(
            f"{file}: nearly every row would have a type of its own, such as {excerpt(cells[-1])}."
            '\nGive each name a row, under a header with "name" and "type" in the right order.'
        )

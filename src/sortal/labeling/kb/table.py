"""A knowledge base as a table: name and types, and optionally aliases, an id and a title."""

from sortal.errors import SortalError
from sortal.files import Lines
from sortal.formats.table import Layout, read_table, split_types
from sortal.labeling.kb.store import KnowledgeBase

_LAYOUT = Layout(
    {
        "name": ["name", "names", "entity name", "term", "entity", "label"],
        "types": ["types", "type", "entity type", "category", "categories", "class", "label"],
        "aliases": ["aliases", "alias", "synonyms"],
        "id": ["id", "qid", "entity id"],
        "title": ["wikipedia", "title", "wikipedia title"],
    },
    lambda columns: {"name", "types"} <= columns,
)


def read(lines: Lines, file: str, kb: KnowledgeBase) -> None:
    for number, row in read_table(lines, file, _LAYOUT, bare=("name", "types")):
        name, identity, title = (row.get(it, "").strip() for it in ("name", "id", "title"))
        if not (name or identity or title):
            raise SortalError(f"{file}, line {number}: the row has no name. Add one, or delete it.")
        aliases = row.get("aliases", "")
        names = [name, *aliases.split("|" if "|" in aliases else ";")] if aliases else [name]
        kb.has_identifiers |= bool(identity or title)
        types = split_types(row.get("types", ""))
        kb.add(identity or title or name, filter(str.strip, names), types, title)

"""Choosing the reader for each knowledge base file."""

import os
from collections.abc import Iterable

from sortal.errors import SortalError
from sortal.files import PathLike, read_lines
from sortal.formats.table import peek
from sortal.labeling.kb import dbpedia, table, wikidata
from sortal.labeling.kb.store import KnowledgeBase


def read_knowledge_base(
    paths: Iterable[PathLike], *, language: str, has_type_map: bool
) -> KnowledgeBase:
    kb = KnowledgeBase()
    for path in paths:
        name = os.fspath(path)
        opening, lines = peek(read_lines(path))
        first = next((it.strip() for it in opening if it.strip() and it[0] != "#"), "")
        if not first:
            raise SortalError(f"{name}: the knowledge base is empty.")
        if first == "[" or first.startswith(('{"', '[{"')):
            if not has_type_map:
                raise SortalError(
                    f"{name}: Wikidata's types are ids such as Q5.\n"
                    "Give a --type-map with lines such as: Q5, a tab, /person."
                )
            wikidata.read(lines, name, kb, language)
        elif first.startswith(("<http", "_:")):
            dbpedia.read(lines, name, kb, language)
        else:
            table.read(lines, name, kb)
    return kb

"""DBpedia N-Triples: rdf:type, and rdfs:label and rdfs:subClassOf where they are given."""

import re
from urllib.parse import unquote

from sortal.errors import SortalError, excerpt
from sortal.files import Lines
from sortal.labeling.kb.store import KnowledgeBase
from sortal.labeling.type_map import class_name

_TRIPLE = re.compile(r'(<[^>]*>|_:\S+)\s+<([^>]*)>\s+(<[^>]*>|_:\S+|".*"\S*?)\s*\.\s*(#.*)?$')
_ESCAPE = re.compile(r"\\(u[0-9A-Fa-f]{4}|U00(?:0[0-9A-Fa-f]|10)[0-9A-Fa-f]{4}|.)")
_ANYTHING = "http://www.w3.org/2002/07/owl#Thing"


def read(lines: Lines, name: str, kb: KnowledgeBase, language: str) -> None:
    kb.has_identifiers = True
    for number, line in lines:
        if line.isspace() or line.startswith("#"):
            continue
        triple = _TRIPLE.match(line.strip())
        if triple is None:
            raise SortalError(
                f"{name}, line {number}: {excerpt(line.strip())} is cut off, or not a triple."
            )
        subject, relation, value = _unescape(triple[1][1:-1]), triple[2], triple[3]
        if relation.endswith("#subClassOf"):
            child, parent = class_name(subject), class_name(value[1:-1])
            kb.superclasses[child] = (*kb.superclasses.get(child, ()), parent)
        elif "/resource/" in subject:
            title = unquote(subject.split("/resource/", 1)[1]).replace("_", " ")
            names = [] if title in kb else [title]
            classes = []
            if relation.endswith("#type") and value[1:-1] != _ANYTHING:
                classes.append(class_name(_unescape(value[1:-1])))
            elif relation.endswith("#label") and value.endswith(('"', f'"@{language}')):
                names.append(_unescape(value[1 : value.rindex('"')]))
            # A title's closing brackets tell pages apart, and are no part of the name.
            kb.add(title, [re.sub(r" \([^()]*\)$", "", it) for it in names], classes)


def _unescape(text: str) -> str:
    def character(escape: re.Match[str]) -> str:
        code = escape[1]
        return chr(int(code[1:], 16)) if len(code) > 1 else " " if code in "tnrbf" else code

    if "\\" not in text:
        return text
    # Older dumps write a character beyond U+FFFF as two escapes.
    return (
        _ESCAPE.sub(character, text).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    )

"""A Wikidata JSON dump: one entity a line, typed by instance-of and occupation."""

from collections.abc import Iterator
from typing import Any

import msgspec

from sortal.errors import SortalError
from sortal.files import Lines
from sortal.labeling.kb.store import KnowledgeBase

_INSTANCE_OF, _OCCUPATION, _SUBCLASS_OF = "P31", "P106", "P279"

# Values stay undecoded until they are wanted. Some dumps write an empty map as [].
_Map = dict[str, msgspec.Raw] | list[None]


class _Entity(msgspec.Struct):
    id: str
    labels: _Map = {}
    aliases: _Map = {}
    claims: _Map = {}
    sitelinks: _Map = {}


def read(lines: Lines, name: str, kb: KnowledgeBase, language: str) -> None:
    decoder, open_array = msgspec.json.Decoder(_Entity), False
    kb.has_identifiers = True
    for number, line in lines:
        text = line.strip().rstrip(",")
        if text in ("[", "]"):
            open_array = text == "["
        elif text:
            try:
                _add(decoder.decode(text), kb, language)
            except (msgspec.DecodeError, LookupError, TypeError, AttributeError) as error:
                raise SortalError(
                    f"{name}, line {number}: this is cut off, or not a Wikidata entity ({error}).\n"
                    "A dump has one entity a line."
                ) from None
    if open_array:
        raise SortalError(
            f"{name}: the dump is cut off, as it has no closing ]. Download it again."
        )


def _add(entity: _Entity, kb: KnowledgeBase, language: str) -> None:
    if parents := tuple(_targets(entity, _SUBCLASS_OF)):
        kb.superclasses[entity.id] = parents
    classes = [*_targets(entity, _INSTANCE_OF), *_targets(entity, _OCCUPATION)]
    names = []
    for code in (language, "mul"):  # "mul" holds the names that all languages share
        terms = [_value(entity.labels, code), *(_value(entity.aliases, code) or ())]
        names += [term["value"] for term in terms if term]
    page = _value(entity.sitelinks, f"{language}wiki")
    kb.add(
        entity.id, dict.fromkeys(names if classes else ()), classes, page["title"] if page else ""
    )


def _value(values: _Map, key: str) -> Any:
    return msgspec.json.decode(values[key]) if isinstance(values, dict) and key in values else None


def _targets(entity: _Entity, relation: str) -> Iterator[str]:
    for claim in _value(entity.claims, relation) or ():
        # "Unknown value" and "no value" have no datavalue.
        if claim.get("rank") != "deprecated" and "datavalue" in claim["mainsnak"]:
            target = claim["mainsnak"]["datavalue"]["value"]
            yield target.get("id") or f"Q{target['numeric-id']}"

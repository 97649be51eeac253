"""Knowledge bases: entities with names and types, from tables, Wikidata or DBpedia."""

from sortal.labeling.kb.store import KnowledgeBase

__all__ = ["KnowledgeBase"]

"""Labels from nouns (Choi et al. 2018): a phrase's head word, and a page's definition."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, tee

from sortal.labeling.kb import KnowledgeBase
from sortal.labeling.labels import NO_TYPES, Label, Labelled
from sortal.labeling.parses import Parser
from sortal.labeling.type_map import TypeMap, as_class
from sortal.records import OUTSIDE, Record, Word

# Relations as both Universal Dependencies and spaCy's English pipelines name them.
_BEFORE_THE_HEAD = {"det", "amod", "compound", "nummod", "poss", "nmod:poss", "nmod", "predet"}
_PART_OF_A_WORD = {"compound", "flat", "fixed", "goeswith"}
_LONGEST_NOUN = 3  # words
_LONGEST_PHRASE = 10  # Choi et al. train on none longer
_OPENING_CHARACTERS = 500
_SHORTEST_DEFINITION = 20


class _Tree:
    def __init__(self, text: str, words: Sequence[Word]) -> None:
        self.text, self.words = text, words
        self.children: defaultdict[int, list[int]] = defaultdict(list)
        for at, word in enumerate(words):
            self.children[word.head].append(at)

    def dependents(self, head: int, *relations: str) -> list[int]:
        return [at for at in self.children[head] if self.words[at].relation in relations]

    def reach(self, tops: Iterable[int]) -> set[int]:
        """These words and all below them."""
        seen, waiting = set(), list(tops)
        while waiting:
            if (at := waiting.pop()) not in seen:
                seen.add(at)
                waiting += self.children[at]
        return seen

    def phrase(self, head: int) -> tuple[int, int]:
        """First and last word of "the 44th president of the US"; without "of" if that is long."""
        modifiers = [at for at in self.dependents(head, *_BEFORE_THE_HEAD) if at < head]
        first = min(self.reach(modifiers) | {head})
        following = self.words[head + 1 : head + 2]
        if following and following[0].lemma.lower() == "of":
            for at in self.dependents(head, "prep", "nmod"):
                below = self.reach([at])
                if head + 1 in below and max(below) - first < _LONGEST_PHRASE:
                    return first, max(below)
        return first, head

    def noun(self, head: int, type_map: TypeMap) -> tuple[str, frozenset[str]]:
        """The longest known noun that ends in this word, in lower case and singular."""
        lemma = self.words[head].lemma.lower()
        for first in range(max(head - _LONGEST_NOUN + 1, 0), head + 1):
            before = [self.text[it.start : it.end].lower() for it in self.words[first:head]]
            noun = " ".join([*before, lemma])
            if types := type_map.types_of_noun(noun):
                return noun, types
        return lemma, NO_TYPES


def add_head_words(
    stream: Iterable[Labelled], parser: Parser, type_map: TypeMap
) -> Iterator[Labelled]:
    """Label each noun phrase by its head. One whose head names no type is outside the taxonomy."""
    stream, again = tee(stream)
    parses = parser.parse(record for record, _ in again)
    for (record, labels), words in zip(stream, parses, strict=True):
        tree, taken = _Tree(record["text"], words), {label[:2] for label in labels}
        for head, word in enumerate(words):
            if word.pos != "NOUN" or word.relation in _PART_OF_A_WORD:
                continue
            first, last = tree.phrase(head)
            span = words[first].start, words[last].end
            if last - first < _LONGEST_PHRASE and span not in taken and span[0] < span[1]:
                taken.add(span)
                noun, types = tree.noun(head, type_map)
                labels.append(Label(*span, types, noun, "head" if types else OUTSIDE))
        yield record, labels


def add_definitions(
    records: Iterable[Record], parser: Parser, type_map: TypeMap, kb: KnowledgeBase
) -> int:
    """Type each page's entity by its opening, "X is an actor and politician". Returns how many."""
    openings, again = tee(_openings(records))
    typed = 0
    for record, words in zip(openings, parser.parse(again), strict=True):
        tree = _Tree(record["text"], words)
        types = {name for head in _predicates(tree) for name in tree.noun(head, type_map)[1]}
        if types:
            title = record["document"]
            kb.add(title, [] if title in kb else [title], map(as_class, types), title)
            typed += 1
    return typed


def _openings(records: Iterable[Record]) -> Iterator[Record]:
    for title, paragraphs in groupby(records, lambda record: record.get("document")):
        first = next((it for it in paragraphs if len(it["text"]) >= _SHORTEST_DEFINITION), None)
        if title and first:
            short: Record = {"document": str(title), "text": first["text"][:_OPENING_CHARACTERS]}
            yield (
                short | {"text": first["text"], "parse": first["parse"]}
                if "parse" in first
                else short
            )


def _predicates(tree: _Tree) -> list[int]:
    """The nouns after the first sentence's "is" or "was"."""
    heads = []
    for root in tree.children[-1][:1]:
        if tree.words[root].lemma == "be":
            heads = tree.dependents(root, "attr")
        elif tree.dependents(root, "cop"):
            heads = [root]
    for head in heads:  # grows as it goes, along "a, b and c"
        heads += tree.dependents(head, "conj")
    return [head for head in heads if tree.words[head].pos in ("NOUN", "PROPN")]

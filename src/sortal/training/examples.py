"""Examples: passages with all that training knows of their mentions and tokens."""

import re
from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

from sortal.inference.finding import FIRST, LATER, NOT_IN
from sortal.inference.passages import Passage, Reader
from sortal.inference.readers import WindowReader
from sortal.inference.subwords import CAPITALISED, REST_OF_WORD, Tokenized
from sortal.modeling.objectives.tags import UNKNOWN, UNMARKED
from sortal.records import Mention, Record
from sortal.training.data import mentions_of

_ENDS_A_SENTENCE = re.compile(r"(^|[.!?]\s+)$")


class Example(NamedTuple):
    passage: Passage
    mentions: list[Mention]
    tags: Sequence[int] = ()  # of each token, for a model that learns to find mentions


def make_examples(reader: Reader, records: Sequence[Record], tagged: bool) -> list[Example]:
    """With tags, the stretches of a fully marked text that have no mention are examples too."""
    mentions = list(mentions_of(records))
    if not tagged:
        passages = reader.passages(records)
        return [Example(it, [mentions[number] for number in it.mentions]) for it in passages]
    assert isinstance(reader, WindowReader)
    examples, numbers = [], count()
    before, after = ([UNKNOWN] * len(edge) for edge in reader.edges)
    for record, text in zip(records, reader.subwords.tokenize(records), strict=True):
        windows, partial = reader.windows(text, numbers), record.get("partial", False)
        for window, _ in () if partial else reader.tiles(text):
            if window not in windows:
                windows[window] = reader.passage(text, window)
        tags = token_tags(text, partial)
        for (start, end), passage in windows.items():
            own = [mentions[number] for number in passage.mentions]
            examples.append(Example(passage, own, bytes(before + tags[start:end] + after)))
    return examples


def token_tags(text: Tokenized, partial: bool) -> list[int]:
    """Of mentions that overlap, the longest is the one to find."""
    tags = _unmarked_tags(text) if partial else [NOT_IN] * len(text.ids)
    for start, end in sorted(text.spans, key=lambda span: span[1] - span[0]):
        tags[start:end] = [FIRST] + [LATER] * (end - start - 1)
    return tags


def _unmarked_tags(text: Tokenized) -> list[int]:
    """A capital inside a sentence is likely a name that was passed over, so it teaches nothing."""
    tags, tag = [], UNMARKED
    for shape, (start, _) in zip(text.shapes(0, len(text.ids)), text.offsets, strict=True):
        if shape != REST_OF_WORD:
            opens = _ENDS_A_SENTENCE.search(text.text, max(start - 4, 0), start)
            tag = UNKNOWN if shape == CAPITALISED and not opens else UNMARKED
        tags.append(tag)
    return tags

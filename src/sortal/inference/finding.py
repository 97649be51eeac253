"""Finding mentions, and typing them from the same pass of the encoder."""

from collections.abc import Sequence

import numpy as np

from sortal.inference.graphs import Graphs
from sortal.inference.passages import Array, Batch, Mapper, Passage, by_padded_length, collate
from sortal.inference.readers import WindowReader
from sortal.inference.subwords import REST_OF_WORD
from sortal.records import Record, Span

# A token's tag: no part of a mention, its first token, or a later one.
NOT_IN, FIRST, LATER = range(3)
# Spans are proposed generously, then kept if this likely to be right: about half of a usual F1.
LEAST_SURENESS = 0.3
_GENEROSITY = np.array([0, 0.7, 0.7], dtype=np.float32)


def tagged_spans(tags: Array, mask: Array, shapes: Array) -> Array:
    """(mentions, 3) of passage, start and end. All three arguments are (passages, tokens).

    The first token of a word speaks for the whole word.
    """
    places = np.arange(tags.shape[1])
    opens_word = shapes != REST_OF_WORD
    speakers = np.maximum.accumulate(np.where(opens_word, places, 0), axis=1)
    inside = (np.take_along_axis(tags, speakers, axis=1) != NOT_IN) & (mask > 0)
    after_inside = np.pad(inside, ((0, 0), (1, 0)))[:, :-1]
    starts = inside & (~after_inside | ((tags == FIRST) & opens_word))
    goes_on = np.pad(inside & ~starts, ((0, 0), (0, 1)))[:, 1:]
    return np.column_stack([*np.nonzero(starts), np.nonzero(inside & ~goes_on)[1] + 1])


def sureness(logits: Array, spans: Array, mask: Array, shapes: Array) -> Array:
    """The probability that each span starts, goes on and ends just so, by its words' tags."""
    log_p = logits - np.logaddexp.reduce(logits, axis=2, keepdims=True)
    later = np.cumsum(log_p[..., LATER] * (shapes != REST_OF_WORD), axis=1)
    stops = np.pad(np.logaddexp(log_p[..., NOT_IN], log_p[..., FIRST]) * mask, ((0, 0), (0, 1)))
    row, start, end = spans.T
    goes_on = later[row, end - 1] - later[row, start]
    return np.asarray(np.exp(log_p[row, start, FIRST] + goes_on + stops[row, end]))


def find_mentions(
    graphs: Graphs, reader: WindowReader, records: Sequence[Record], tokens: int, mapper: Mapper
) -> tuple[list[list[Span]], Batch]:
    """Each record's mentions in characters, and the logits, vectors and sureness of all."""
    texts = list(reader.subwords.tokenize(records))
    tiles = [(at, tile) for at, text in enumerate(texts) for tile in reader.tiles(text)]
    passages = [
        reader.passage(texts[at], tile.window)._replace(mentions=[number])
        for number, (at, tile) in enumerate(tiles)
    ]
    before, after = len(reader.subwords.opening), len(reader.subwords.closing)

    def read(batch: list[Passage]) -> Batch:
        arrays = graphs.run_one(0, collate(batch, reader.pad_id, padded=True))
        places, lengths = np.arange(arrays["ids"].shape[1]), arrays["mask"].sum(axis=1)
        own = (places >= before) & (places < lengths[:, None] - after)
        logits = arrays["tags"] + _GENEROSITY
        spans = tagged_spans(logits.argmax(axis=2), own, arrays["shapes"])
        sure = sureness(logits, spans, own, arrays["shapes"])
        spans, sure = spans[sure >= LEAST_SURENESS], sure[sure >= LEAST_SURENESS]
        outputs = graphs.run_one(1, arrays | {"spans": spans})
        numbers = np.array([passage.mentions[0] for passage in batch])[spans[:, 0]]
        found = np.column_stack([numbers, spans[:, 1:] - before])
        return {"found": found, "sureness": sure} | {
            it: outputs[it] for it in ("logits", "vectors")
        }

    results = list(mapper(read, by_padded_length(passages, tokens)))
    joined = {name: np.concatenate([it[name] for it in results]) for name in results[0]}
    found = joined.pop("found")
    mentions: list[list[Span]] = [[] for _ in records]
    kept = []
    order = np.lexsort((found[:, 1], found[:, 0]))
    for row, (number, first, past) in zip(order.tolist(), found[order].tolist(), strict=True):
        at, (window, cell) = tiles[number]
        text, earlier = texts[at], mentions[at]
        start, end = text.offsets[window[0] + first][0], text.offsets[window[0] + past - 1][1]
        words = text.text[start:end]  # some tokenizers' offsets take in a space
        start, end = end - len(words.lstrip()), start + len(words.rstrip())
        is_free = not earlier or earlier[-1][1] <= start
        if cell[0] <= window[0] + first < cell[1] and start < end and is_free:
            earlier.append((start, end))
            kept.append(row)
    return mentions, {name: rows[kept] for name, rows in joined.items()}

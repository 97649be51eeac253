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


def find_mentions(
    graphs: Graphs, reader: WindowReader, records: Sequence[Record], tokens: int, mapper: Mapper
) -> tuple[list[list[Span]], Batch]:
    """Each record's mentions in characters, and the head's outputs for all of them in order."""
    texts = list(reader.subwords.tokenize(records))
    tiles = [(at, tile) for at, text in enumerate(texts) for tile in reader.tiles(len(text.ids))]
    passages = [
        reader.passage(texts[at], tile.window)._replace(mentions=[number])
        for number, (at, tile) in enumerate(tiles)
    ]
    before, after = len(reader.subwords.opening), len(reader.subwords.closing)

    def read(batch: list[Passage]) -> Batch:
        arrays = graphs.run_one(0, collate(batch, reader.pad_id, padded=True))
        places, lengths = np.arange(arrays["ids"].shape[1]), arrays["mask"].sum(axis=1)
        own = (places >= before) & (places < lengths[:, None] - after)
        spans = tagged_spans(arrays["tags"].argmax(axis=2), own, arrays["shapes"])
        outputs = graphs.run_one(1, arrays | {"spans": spans})
        numbers = np.array([passage.mentions[0] for passage in batch])[spans[:, 0]]
        found = np.column_stack([numbers, spans[:, 1:] - before])
        return {"found": found, "logits": outputs["logits"], "vectors": outputs["vectors"]}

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

"""How each kind of encoder reads a text: in shared windows, or in a passage for each mention."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count, pairwise
from typing import NamedTuple

from sortal.errors import SortalError, excerpt
from sortal.inference.passages import Passage, Reader
from sortal.inference.subwords import PLAIN, Subwords, Tokenized
from sortal.records import Record, Span, spans_of
from sortal.settings import EncoderSettings

LETTER_IDS = 1024
_MENTION_LETTERS = 25
_PASSAGE_MENTIONS = 100
_LONG_MENTION = "Mentions too long for the encoder, read by their start"


def make_reader(settings: EncoderSettings, subwords: Subwords) -> Reader:
    if settings.kind == "cloze":
        return ClozeReader(subwords, settings.window, settings.template)
    if settings.kind in ("span", "static"):
        return WindowReader(subwords, settings.window)
    return WordReader(subwords, settings)


def window_for(span: Span, length: int, size: int, capacity: int) -> Span:
    """The tokens to read for a mention in a text of `length` tokens.

    Windows lie on a fixed grid, so that neighbours share one and yet a mention's window does not
    depend on which others are marked. It grows, up to `capacity`, to hold a long mention.
    """
    if length <= size:
        return 0, length
    margin, stride = _grid(size)
    start = min(max(span[0] // stride * stride - margin, 0), length - size)
    end = min(max(start + size, span[1] + margin // 2), length)
    if end - start > capacity:
        start = min(span[0], end - capacity)
    return start, min(end, start + capacity)


def _grid(size: int) -> tuple[int, int]:
    """A window's margin, and the step from one window to the next."""
    return size // 6, size - size // 6 * 2


def _marked(records: Sequence[Record]) -> list[Record]:
    return [record for record in records if record.get("mentions")]


def _with_few_mentions(passage: Passage) -> Iterator[Passage]:
    """A batch's memory goes by its tokens, as long as no passage has countless mentions."""
    if len(passage.spans) <= _PASSAGE_MENTIONS:
        yield passage
        return
    for first in range(0, len(passage.spans), _PASSAGE_MENTIONS):
        some = slice(first, first + _PASSAGE_MENTIONS)
        yield passage._replace(spans=passage.spans[some], mentions=passage.mentions[some])


class Tile(NamedTuple):
    """A window, and the cell of it in which its own mentions start."""

    window: Span
    cell: Span


class WindowReader:
    """One passage for each sentence that has mentions, or for each stretch of a very long one.

    Most training data is single sentences, and a model of those is misled by their neighbours.
    """

    def __init__(self, subwords: Subwords, window: int) -> None:
        self.subwords, self.window = subwords, min(window, subwords.capacity)
        self.pad_id, self.cuts = subwords.vocabulary.pad_id, Counter[str]()
        self.edges = [PLAIN] * len(subwords.opening), [PLAIN] * len(subwords.closing)

    def passages(self, records: Sequence[Record]) -> list[Passage]:
        numbers, texts = count(), self.subwords.tokenize(_marked(records))
        whole = (it for text in texts for it in self.windows(text, numbers).values())
        return [part for passage in whole for part in _with_few_mentions(passage)]

    def windows(self, text: Tokenized, numbers: Iterator[int]) -> dict[Span, Passage]:
        """The passages that hold the text's mentions, by their place in its tokens."""
        windows: dict[Span, Passage] = {}
        cuts = text.sentence_cuts()
        for span in text.spans:
            first, past = cuts[bisect_right(cuts, span[0]) - 1], cuts[bisect_left(cuts, span[1])]
            window = self._window(span, first, past)
            if window not in windows:
                windows[window] = self.passage(text, window)
            shift = len(self.subwords.opening) - window[0]
            windows[window].spans.append((span[0] + shift, min(span[1], window[1]) + shift))
            windows[window].mentions.append(next(numbers))
            if span[1] > window[1]:
                self.cuts[_LONG_MENTION] += 1
        return windows

    def passage(self, text: Tokenized, window: Span) -> Passage:
        ids = self.subwords.opening + text.ids[window[0] : window[1]] + self.subwords.closing
        return Passage(ids, [], [], self.edges[0] + text.shapes(*window) + self.edges[1])

    def tiles(self, text: Tokenized) -> list[Tile]:
        """The windows that cover a text."""
        cells: dict[Span, Span] = {}
        for first, past in pairwise(text.sentence_cuts()):
            for start in range(first, past, stride := _grid(self.window)[1]):
                window = self._window((start, start + 1), first, past)
                cells[window] = cells.get(window, (start,))[0], min(start + stride, past)
        return [Tile(*it) for it in cells.items()]

    def _window(self, span: Span, first: int, past: int) -> Span:
        """For a mention in the sentence that runs from `first` to `past`."""
        within = span[0] - first, span[1] - first
        start, end = window_for(within, past - first, self.window, self.subwords.capacity)
        return first + start, first + end


class ClozeReader:
    """One passage a mention: its context in a template, with a masked word that names its type."""

    def __init__(self, subwords: Subwords, window: int, template: str) -> None:
        mask_id = subwords.vocabulary.mask_id
        if mask_id is None:
            raise SortalError("a cloze encoder needs a masked language model; this has no mask.")
        self.before, found, self.after = template.partition("{mask}")
        try:
            (self.before + self.after).format(left="", mention="", right="")
        except (KeyError, IndexError, ValueError, AttributeError):
            found = ""
        if not found:
            raise SortalError(
                f"the template {excerpt(template)} must have {{mask}} once, "
                "and no other fields than {left}, {mention} and {right}."
            )
        self.subwords, self.mask_id = subwords, mask_id
        self.pad_id, self.cuts = subwords.vocabulary.pad_id, Counter[str]()
        self.reach = min(window, subwords.capacity // 2) // 2
        self.longest_mention = subwords.capacity // 2 // (template.count("{mention}") + 1)

    def passages(self, records: Sequence[Record]) -> list[Passage]:
        spans = map(spans_of, records := _marked(records))
        fields = [
            self._fields(text, characters, tokens)
            for text, in_characters in zip(self.subwords.tokenize(records), spans, strict=True)
            for characters, tokens in zip(in_characters, text.spans, strict=True)
        ]
        befores = self.subwords.encode([self.before.format(**it).rstrip() for it in fields])
        afters = self.subwords.encode([self.after.format(**it).rstrip() for it in fields])
        passages = []
        for number, (before, after) in enumerate(zip(befores, afters, strict=True)):
            before = before[-(self.subwords.capacity - 1) :]
            after = after[: self.subwords.capacity - 1 - len(before)]
            ids = [*self.subwords.opening, *before, self.mask_id, *after, *self.subwords.closing]
            at = len(self.subwords.opening) + len(before)
            passages.append(Passage(ids, [(at, at + 1)], [number]))
        return passages

    def _fields(self, text: Tokenized, characters: Span, tokens: Span) -> dict[str, str]:
        (start, end), (first, past) = characters, tokens
        left = text.offsets[max(first - self.reach, 0)][0]
        right = text.offsets[min(past + self.reach, len(text.ids)) - 1][1]
        cut = end
        if past - first > self.longest_mention:
            cut = text.offsets[first + self.longest_mention - 1][1]
            self.cuts[_LONG_MENTION] += 1
        return {
            "left": text.text[left:start],
            "mention": text.text[start:cut],
            "right": text.text[end:right],
        }


class WordReader:
    """One passage a mention, within a paper's limits on words of context, of mention and in all."""

    def __init__(self, subwords: Subwords, settings: EncoderSettings) -> None:
        self.subwords, self.settings = subwords, settings
        self.pad_id, self.cuts = subwords.vocabulary.pad_id, Counter[str]()

    def passages(self, records: Sequence[Record]) -> list[Passage]:
        passages: list[Passage] = []
        for text in self.subwords.tokenize(_marked(records)):
            for start, end in text.spans:
                passages.append(self._passage(text, start, end, len(passages)))
        return passages

    def _passage(self, text: Tokenized, start: int, end: int, number: int) -> Passage:
        limits = self.settings
        words = text.ids[
            start : min(end, start + limits.max_mention_words, start + limits.max_words)
        ]
        room = limits.max_words - len(words)
        right = min(limits.context_words, len(text.ids) - end)
        left = min(limits.context_words, start, max(room // 2, room - right))
        right = min(right, room - left)
        self.cuts[_LONG_MENTION] += len(words) < end - start
        self.cuts["Mentions with context beyond the window"] += (
            left + right < len(text.ids) - end + start
        )
        letters = []
        if limits.kind == "choi":
            name = text.text[text.offsets[start][0] : text.offsets[end - 1][1]]
            self.cuts[f"Mentions spelled only to {_MENTION_LETTERS} letters"] += (
                len(name) > _MENTION_LETTERS
            )
            letters = [
                ord(it) % LETTER_IDS for it in name[:_MENTION_LETTERS].ljust(_MENTION_LETTERS, "\0")
            ]
        ids = text.ids[start - left : start] + words + text.ids[end : end + right]
        return Passage(ids, [(left, left + len(words))], [number], letters=letters)

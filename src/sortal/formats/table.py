"""Tables as people save them: any common separator, a title above the header, empty rows."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from itertools import chain, islice
from typing import NamedTuple

from sortal.errors import SortalError, excerpt
from sortal.files import MAX_LINE_CHARACTERS, Lines

SEPARATORS = "\t,;|"
_HEADER_LINES = 50
_FENCE = re.compile(r"```\w*")  # around a table that was copied from Markdown

Cells = Iterator[tuple[int, list[str]]]


class Header(NamedTuple):
    position: int
    separator: str
    columns: list[str]


class Layout(NamedTuple):
    """The headings that each column may have, and which sets of columns make a header."""

    headings: Mapping[str, Sequence[str]]
    suffices: Callable[[Set[str]], bool]

    def find_header(self, opening: Iterable[str]) -> Header | None:
        for position, line in enumerate(opening):
            for separator in SEPARATORS:
                columns = self.columns(split_line(line, separator))
                if self.suffices(set(columns)):
                    return Header(position, separator, columns)
        return None

    def columns(self, cells: list[str]) -> list[str]:
        columns = [cell.strip() for cell in cells]
        folded = [re.sub(r"[\s_-]+", " ", column.casefold()) for column in columns]
        for column, headings in self.headings.items():
            if heading := next((heading for heading in headings if heading in folded), None):
                columns[folded.index(heading)] = column
                folded[folded.index(heading)] = ""
        return columns


def split_line(line: str, separator: str) -> list[str]:
    csv.field_size_limit(MAX_LINE_CHARACTERS)
    return next(csv.reader([line.strip("\r\n")], delimiter=separator, skipinitialspace=True), [])


def peek(lines: Lines) -> tuple[list[str], Lines]:
    """The first lines, in which to look for a header, and all the lines again."""
    opening = list(islice(lines, _HEADER_LINES))
    return [line for _, line in opening], chain(opening, lines)


def read_cells(lines: Lines, separator: str, name: str) -> Cells:
    """The rows that hold anything, each with its first line's number."""
    csv.field_size_limit(MAX_LINE_CHARACTERS)
    numbers: list[int] = []

    def feed() -> Iterator[str]:
        for number, line in lines:
            # Programs seldom quote tab-separated cells, so there a quote may be plain text.
            if separator == "\t" and not numbers and '"' in line:
                line = _quote_stray_quotes(line)
            numbers.append(number)
            yield line

    try:
        for cells in csv.reader(feed(), delimiter=separator, skipinitialspace=True, strict=True):
            is_fence = len(cells) == 1 and _FENCE.fullmatch(cells[0].strip())
            if "".join(cells).strip() and not is_fence:
                yield numbers[0], cells
            numbers.clear()
    except csv.Error as error:
        raise SortalError(
            f"{name}, line {numbers[0]}: the quotes in this row do not pair up ({error}).\n"
            'Put a cell that holds a quote in quotes, and double the inner ones: "a ""b"" c".'
        ) from None


def read_table(
    lines: Lines, name: str, layout: Layout, *, bare: tuple[str, str]
) -> Iterator[tuple[int, dict[str, str]]]:
    """Rows by column. A table of two columns needs no header: they are then those of `bare`."""
    opening, lines = peek(lines)
    header = layout.find_header(opening) or _bare_header(opening, layout, bare, name)
    body = (it for it in islice(lines, header.position + 1, None) if not it[1].startswith("# "))
    for number, cells in read_cells(body, header.separator, name):
        try:
            yield number, named_cells(header.columns, cells)
        except SortalError as error:
            raise SortalError(f"{name}, line {number}: {error}") from None


def _bare_header(opening: list[str], layout: Layout, columns: tuple[str, str], name: str) -> Header:
    def pairs(separator: str) -> list[int]:
        rows = (split_line(line, separator) for line in opening)
        filled = ([bool(cell.strip()) for cell in row] for row in rows)
        return [at for at, row in enumerate(filled) if row[:2] == [True, True] and sum(row) == 2]

    separator = max(SEPARATORS, key=lambda separator: len(pairs(separator)))
    rows = sum(bool(line.strip(f" \r\n{SEPARATORS}")) for line in opening if line[:2] != "# ")
    if 2 * len(pairs(separator)) < max(rows, 1):
        raise SortalError(
            f"{name}, line 1: its columns are not clear. Put a header above them that has "
            f'"{columns[0]}" and "{columns[1]}", or give just those two, between tabs or commas.'
        )
    # Lines of one cell above the first row are a title. Other odd rows are refused as they come.
    filled = (sum(bool(it.strip()) for it in split_line(line, separator)) for line in opening)
    first = next(at for at, count in enumerate(filled) if count > 1)
    cells, *below = (split_line(line, separator) for line in opening[first:])
    for at, column in enumerate(layout.columns(cells[:2])):
        word = cells[at].strip()
        if column not in columns or any(row[at : at + 1] == [cells[at]] for row in below):
            continue
        if word.casefold().rstrip("s") != column.rstrip("s"):
            raise SortalError(
                f"{name}, line {first + 1}: {excerpt(word)} could be a heading or a value.\n"
                f'Open the table with a header that has "{columns[0]}" and "{columns[1]}".'
            )
        # One plain heading, as in "drug,type", settles the other column too.
        return Header(first, separator, list(columns if columns[at] == column else columns[::-1]))
    return Header(first - 1, separator, list(columns))


def _quote_stray_quotes(line: str) -> str:
    """Quote each cell like `"Weird Al" Yankovic`, whose opening quote closes before its end."""
    return re.sub(
        r'(?<![^\t])"(?:[^"\t]|"")*+"[^\t\r\n]+',
        lambda cell: '"' + cell[0].replace('"', '""') + '"',
        line,
    )


def named_cells(columns: Sequence[str], cells: Sequence[str]) -> dict[str, str]:
    if any(cell.strip() for cell in cells[len(columns) :]):
        raise SortalError(
            f"the row has {len(cells)} cells, but the table has {len(columns)} columns.\n"
            "Put quotes around a cell that holds the separator."
        )
    return dict(zip(columns, cells, strict=False))


def split_types(cell: str) -> list[str]:
    """Types between bars, commas or semicolons, paths between spaces, or a list as pandas saves."""
    parts = re.split(r"[|,;\n]|\s(?=/)", cell.strip().strip("[]"))
    return [name for part in parts if (name := part.strip().strip("'\""))]

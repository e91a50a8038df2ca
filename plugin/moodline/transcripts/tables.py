"""CSV, as spreadsheets save it."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from moodline.errors import MoodlineError
from moodline.transcripts.record import Record
from moodline.transcripts.rows import Row, column_names, group_rows

HEADER_LINES = 20
_MAX_CELL = 2**27


class Header(NamedTuple):
    line: int
    separator: str
    names: list[str]


def find_header(head: Sequence[str], min_columns: int = 1) -> Header | None:
    """The line with a text column that has the most of the other known columns. Titles may stand above it."""
    candidates = [
        Header(line, separator, column_names(cell.strip() for cell in cells))
        for line, text in enumerate(head)
        for separator in ",;\t|"
        for cells in csv.reader([text[:5000].rstrip()], delimiter=separator, skipinitialspace=True)
    ]

    def known(header: Header) -> int:
        return len({"conversation", "speaker", "text"}.intersection(header.names))

    return max((h for h in candidates if "text" in h.names and known(h) >= min_columns), key=known, default=None)


def read_csv(head: Sequence[str], rest: Iterable[str], name: str) -> Iterator[Record]:
    """`head` is the file's first lines, and `rest` the others."""
    header = find_header(head)
    if header is None:
        raise MoodlineError(f'{name} has no "text" column. Name the columns conversation, speaker and text.')
    if twice := [column for column in header.names if column and header.names.count(column) > 1]:
        raise MoodlineError(f'{name} has two columns named "{twice[0]}". Rename one.')
    if "speaker" in header.names and "conversation" not in header.names and "id" in map(str.lower, header.names):
        raise MoodlineError(f'{name}: "id" may number the messages or the conversations. Add a "conversation" column.')
    return group_rows(_rows(chain(head[header.line + 1 :], rest), header, name))


def _rows(lines: Iterable[str], header: Header, name: str) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), _MAX_CELL))
    reader = csv.reader(lines, delimiter=header.separator, skipinitialspace=True, strict=True)
    names = header.names
    while True:
        place = f"{name}, line {header.line + reader.line_num + 2}"
        try:
            cells = next(reader, None)
        except csv.Error as error:
            raise MoodlineError(f"{place}: not valid CSV ({error}). Check its quotation marks.") from None
        if cells is None:
            return
        cells = [cell.strip() for cell in cells]
        if any(cells[len(names) :]):
            raise MoodlineError(f'{place}: more cells than columns. Quote a text that holds "{header.separator}".')
        if len(cells) == 1 < len(names) and cells[0]:
            raise MoodlineError(f"{place}: one cell, where the header has {len(names)}. Complete or remove the line.")
        if any(cells) and not ("text" in map(str.lower, cells) and column_names(cells) == names):  # a repeated header
            cells += [""] * (len(names) - len(cells))
            yield place, {column: cell for column, cell in zip(names, cells, strict=False) if column}

"""CSV, as spreadsheets save it."""

import csv
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from moodline.errors import MoodlineError
from moodline.transcripts.columns import column_names, count_known, named_twice, spelled
from moodline.transcripts.formulas import from_cell
from moodline.transcripts.record import Record, Row
from moodline.transcripts.rows import group_rows
from moodline.transcripts.source import MAX_CHARACTERS, Source

HEADER_LINES = 20
_SEARCHED = 5000


class Header(NamedTuple):
    """`above` counts the lines before it, and `known` the columns that Moodline has a name for."""

    above: int
    separator: str
    known: int


def find_header(source: Source, key: str = "text") -> Header | None:
    """The first row with a `key` column that has the most known columns. Titles may stand above it."""
    head = [line[:_SEARCHED].rstrip("\r\n").replace("\0", "") + "\n" for line in islice(source.ahead(), HEADER_LINES)]
    candidates = []
    for above in range(len(head)):
        for separator in ",;\t|":
            names = column_names(tuple(next(csv.reader(head[above:], delimiter=separator, skipinitialspace=True))))
            if key in map(spelled, names):
                candidates.append(Header(above, separator, count_known(names)))
    return max(candidates, key=lambda header: header.known, default=None)


def read_table(source: Source, header: Header | None) -> Iterator[Record]:
    names, rows = table_rows(source, header, "text", "conversation, speaker and text")
    if "speaker" in names and "conversation" not in names and "id" in map(spelled, names):
        raise MoodlineError(
            f'{source.name}: "id" may number the messages or the conversations. Add a "conversation" column.'
        )
    return group_rows(rows)


def table_rows(source: Source, header: Header | None, key: str, usual: str) -> tuple[list[str], Iterator[Row]]:
    """The columns' names, and the rows. The `key` column must be there; the `usual` ones are suggested if it is not."""
    for _ in range(header.above if header else HEADER_LINES):
        source.piece()
    if header is None:
        raise MoodlineError(
            f'{source.name} has no "{key}" column in its first {HEADER_LINES} lines. Name the columns {usual}.'
        )
    table = _cells(source, header.separator)
    given = next(table)[1]
    names = [key if spelled(name) == key else name for name in column_names(tuple(given))]
    if twice := named_twice(given):
        raise MoodlineError(f'{source.name} has two columns named "{twice[:40]}". Rename one.')
    if key not in names:
        raise MoodlineError(f"{source.name}: the header is longer than {_SEARCHED:,} characters. Remove some columns.")
    return names, _rows(table, given, names, names.index(key), header.separator)


def _rows(
    table: Iterator[tuple[str, list[str]]], header: list[str], names: list[str], key: int, separator: str
) -> Iterator[Row]:
    for place, cells in table:
        if any(cells[len(names) :]):
            raise MoodlineError(f'{place}: more cells than columns. Quote a text that holds "{separator}".')
        if len(cells) == 1 < len(names):
            raise MoodlineError(f"{place}: one cell, where the header has {len(names)}. Complete or remove the line.")
        cells += [""] * (len(names) - len(cells))
        if len(cells[key]) == len(header[key]) and list(map(spelled, cells)) == list(map(spelled, header)):
            continue  # files that were joined repeat their header
        yield place, {column: cell for column, cell in zip(names, cells, strict=False) if column}


def _cells(source: Source, separator: str) -> Iterator[tuple[str, list[str]]]:
    """Each row that is not empty, with the line that it starts on."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CHARACTERS))
    reader = csv.reader(iter(source.line, ""), delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        source.release()
        place = f"{source.name}, line {source.number + 1}"
        try:
            cells = list(map(from_cell, next(reader)))
        except StopIteration:
            return
        except csv.Error as error:
            raise MoodlineError(f"{place}: not valid CSV ({error}). Check its quotation marks.") from None
        if any(cells):
            yield place, cells

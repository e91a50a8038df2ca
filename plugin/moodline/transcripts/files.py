"""Open a transcript and hand it to the reader of its format."""

import sys
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import TextIO

from moodline.conversation import CUSTOMER
from moodline.errors import MoodlineError
from moodline.transcripts.documents import read_json
from moodline.transcripts.record import Record
from moodline.transcripts.tables import HEADER_LINES, find_header, read_csv

JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
TABLE_SUFFIXES = (".csv", ".tsv")
SUFFIXES = (*JSON_SUFFIXES, *TABLE_SUFFIXES, ".txt")


def read_transcripts(path: str | Path) -> Iterator[Record]:
    """Stream the conversations of a UTF-8 file, or of standard input for "-"."""
    piped = str(path) == "-"
    name = "standard input" if piped else str(path)
    try:
        with open(sys.stdin.fileno() if piped else path, encoding="utf-8-sig", newline="", closefd=not piped) as stream:
            yield from _read(stream, name, Path(path).suffix.lower())
    except UnicodeDecodeError:
        raise MoodlineError(f'{name} is not UTF-8 text. Save it as UTF-8 ("CSV UTF-8" in a spreadsheet).') from None
    except OSError as error:
        raise MoodlineError(f"{name} cannot be read: {error.strerror}.") from None


def _read(stream: TextIO, name: str, suffix: str) -> Iterator[Record]:
    start = ""
    while not start.strip() and (character := stream.read(1)):
        start += character
    if not start.strip():
        return
    if suffix in JSON_SUFFIXES or (suffix not in SUFFIXES and start[-1] in "[{"):
        yield from read_json(start, stream, name)
        return
    lines = chain((start + stream.readline()).splitlines(keepends=True), stream)
    head = list(islice(lines, HEADER_LINES))
    if any("\0" in line for line in head):
        raise UnicodeDecodeError("utf-8", b"", 0, 0, "binary data")
    if suffix in TABLE_SUFFIXES or find_header(head, min_columns=2):
        yield from read_csv(head, lines, name)
        return
    for number, line in enumerate(chain(head, lines), 1):
        if line.strip():
            yield Record.of({"turns": [{"speaker": CUSTOMER, "text": line.strip()}]}, f"{name}, line {number}")

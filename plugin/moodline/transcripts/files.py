"""Open a transcript and hand it to the reader of its format."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from moodline.errors import MoodlineError
from moodline.transcripts.documents import read_json
from moodline.transcripts.plain import read_plain
from moodline.transcripts.record import Record
from moodline.transcripts.source import Source, opened
from moodline.transcripts.tables import find_header, read_table

_JSON = (".jsonl", ".ndjson", ".json")
_TABLES = (".csv", ".tsv")
_READABLE = (*_JSON, *_TABLES, ".txt")
_UNREADABLE = {
    **dict.fromkeys([".xlsx", ".xlsm", ".xls", ".ods", ".numbers"], 'a workbook. Save its sheet as "CSV UTF-8"'),
    **dict.fromkeys([".docx", ".doc", ".odt", ".rtf", ".pdf"], "a document. Save it as plain text in UTF-8"),
    **dict.fromkeys([".gz", ".zip"], "compressed. Unpack it first"),
    **dict.fromkeys([".yml", ".yaml"], "YAML. Give JSON Lines, JSON, CSV or plain text"),
}
KNOWN_SUFFIXES = (*_READABLE, *_UNREADABLE)


def read_transcripts(path: str | Path) -> Iterator[Record]:
    """Stream the conversations of a UTF-8 file, or of standard input for "-"."""
    suffix, record = Path(path).suffix.lower(), None
    if suffix in _UNREADABLE:
        raise MoodlineError(f"{path} is {_UNREADABLE[suffix]}.")
    with opened(path) as source:
        for record in _read(source, suffix):
            yield record
    if record is None:
        raise MoodlineError(f"{source.name} has no messages. Check that it was saved or exported whole.")


def read_all(paths: Iterable[Path]) -> Iterator[Record]:
    """The conversations of one file after another."""
    return (record for path in paths for record in read_transcripts(path))


def _read(source: Source, suffix: str) -> Iterable[Record]:
    while (start := next(source.ahead(), "")).isspace():
        source.piece()
        source.release()
    if not start:
        return ()
    if suffix in _JSON or (suffix not in _READABLE and start.lstrip()[0] in "[{"):
        return read_json(source)
    header = find_header(source)
    if suffix in _TABLES or (header and header.known > 1):
        return read_table(source, header)
    return read_plain(source)

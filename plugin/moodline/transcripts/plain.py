"""Plain text: a lone message a line, or a chat that was copied with its speakers."""

import re
from collections.abc import Iterator
from itertools import islice

from moodline.conversation import AGENT, CUSTOMER, ROLES
from moodline.transcripts.record import Record, Row
from moodline.transcripts.rows import group_rows
from moodline.transcripts.source import Source
from moodline.transcripts.tables import HEADER_LINES

_SPEAKER = re.compile(rf"\s*({'|'.join(ROLES)})\s*:", re.IGNORECASE | re.ASCII)


def read_plain(source: Source) -> Iterator[Record]:
    starts = [_SPEAKER.match(line) for line in islice(source.ahead(), HEADER_LINES)]
    if {ROLES[start[1].lower()] for start in starts if start} == {CUSTOMER, AGENT}:
        return group_rows(_chat(source))
    return group_rows((source.place, {"text": line.strip()}) for line in source.filled_lines())


def _chat(source: Source) -> Iterator[Row]:
    """A line without a speaker is one more message of the last. Lines above the first speaker are a title."""
    speaker = None
    for line in source.filled_lines():
        if start := _SPEAKER.match(line):
            speaker, line = start[1], line[start.end() :]
        if speaker and line.strip():
            yield source.place, {"speaker": speaker, "text": line.strip()}

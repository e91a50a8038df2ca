"""A transcript's text, line by line and within a limit."""

import sys
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from moodline.errors import MoodlineError

# Room for a message of 10 MB, even where JSON spells each character as an escape.
MAX_CHARACTERS = 32_000_000
LINE_ENDS = ("\n", "\r")
_SAVE_AS_UTF8 = 'Save it as UTF-8 ("CSV UTF-8" in a spreadsheet), not as UTF-16, Windows-1252 or a workbook.'
_PIECE = 250_000


class Source:
    """Reads in pieces, which are lines or parts of long ones, so that an endless line is refused and not held.

    A reader calls `release` after each row or JSON value. `number` is the line of the last piece taken.
    """

    def __init__(self, stream: TextIO, name: str) -> None:
        self.name, self.number = name, 0
        self._stream = stream
        self._ahead: deque[str] = deque()
        self._held, self._held_from = 0, 1
        self._in_line = False

    @property
    def place(self) -> str:
        return f"{self.name}, line {self.number}"

    def ahead(self) -> Iterator[str]:
        """The coming pieces, without taking them."""
        yield from list(self._ahead)
        while piece := self._read():
            self._ahead.append(piece)
            yield piece

    def piece(self) -> str:
        """The next piece, or "" at the end."""
        if piece := self._ahead.popleft() if self._ahead else self._read():
            self.number += not self._in_line
            self._in_line = not piece.endswith(LINE_ENDS)
            if "\0" in piece:
                raise MoodlineError(f"{self.place}: a NUL character, which text does not have. {_SAVE_AS_UTF8}")
        return piece

    def line(self) -> str:
        """The next line, or "" at the end. Files that were joined have byte-order marks in the middle."""
        pieces = [self.piece().removeprefix("\ufeff")]
        while self._in_line and (piece := self.piece()):
            pieces.append(piece)
        return "".join(pieces)

    def filled_lines(self) -> Iterator[str]:
        for line in iter(self.line, ""):
            self.release()
            if not line.isspace():
                yield line

    def release(self) -> None:
        self._held, self._held_from = 0, self.number + (not self._in_line)

    def _read(self) -> str:
        try:
            piece = self._stream.readline(_PIECE)
        except UnicodeDecodeError:
            raise MoodlineError(f"{self.name} is not UTF-8 text. {_SAVE_AS_UTF8}") from None
        self._held += len(piece)
        if self._held > MAX_CHARACTERS:
            raise MoodlineError(
                f"{self.name}, line {self._held_from}: a line, row or JSON value is over the limit of "
                f"{MAX_CHARACTERS:,} characters. Split it, or close a quotation mark that was left open."
            )
        return piece


@contextmanager
def opened(path: str | Path) -> Iterator[Source]:
    """A UTF-8 file, or standard input for "-"."""
    piped = str(path) == "-"
    name = "standard input" if piped else str(path)
    try:
        with open(sys.stdin.fileno() if piped else path, encoding="utf-8-sig", newline="", closefd=not piped) as stream:
            yield Source(stream, name)
    except OSError as error:
        raise MoodlineError(f"{name} cannot be read: {error.strerror}.") from None

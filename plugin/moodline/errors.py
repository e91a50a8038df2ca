"""The error that users can act on."""

from collections.abc import Iterator
from contextlib import contextmanager


class MoodlineError(ValueError):
    """Bad input or set-up. The message names the cause, and never quotes what a customer wrote."""


@contextmanager
def located(place: str) -> Iterator[None]:
    """Put `place`, such as a file or a line, before the message of any MoodlineError raised inside."""
    try:
        yield
    except MoodlineError as error:
        raise MoodlineError(f"{place}: {error}") from None

"""The errors that users can act on."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager


class MoodlineError(ValueError):
    """Bad input or set-up. The message names the cause, and never quotes what a customer wrote."""


class NotFoundError(MoodlineError):
    """The conversation, turn or version does not exist."""


class ConflictError(MoodlineError):
    """The request is sound, but not in the present state: somebody else has the conversation, say."""


class StoreError(MoodlineError):
    """The database is locked, full or out of reach. The same request may work later."""


def without_text(error: BaseException) -> str:
    """For logs. Another library's message may quote the customer, so only its type and its place are given."""
    if isinstance(error, MoodlineError):
        return str(error)
    return f"{type(error).__name__} at\n{''.join(traceback.format_tb(error.__traceback__))}"


@contextmanager
def located(place: str) -> Iterator[None]:
    """Put `place`, such as a file or a line, before the message of any MoodlineError raised inside."""
    try:
        yield
    except MoodlineError as error:
        raise type(error)(f"{place}: {error}") from None

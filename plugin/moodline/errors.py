"""The errors that users can act on."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager

_PURPOSES = {"train": "Training", "voice": "Reading audio", "postgres": "PostgreSQL", "rasa": "The Rasa plugin"}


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


def missing_extra(extra: str, package: str | None) -> MoodlineError:
    return MoodlineError(
        f'{_PURPOSES[extra]} needs {package}. In your clone of Moodline, run: pip install ".[{extra}]"'
    )


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Turn a failed import into the command that installs the extra."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise missing_extra(extra, error.name) from None


@contextmanager
def located(place: str) -> Iterator[None]:
    """Put `place`, such as a file or a line, before the message of any MoodlineError raised inside."""
    try:
        yield
    except MoodlineError as error:
        raise type(error)(f"{place}: {error}") from None

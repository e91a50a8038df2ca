"""What the tests put into the store, and what they ask it."""

import time

from moodline.store.entries import Correction, Entry
from moodline.store.losses import read_losses


def entries(conversation, *items):
    return [Entry(conversation, item) for item in items]


def label(sentiment="negative", **fields):
    return Correction(**{"id": sentiment, "time": time.time(), "sentiment": (sentiment,), **fields})


def losses(desk):
    with desk.database.read() as connection:
        return read_losses(connection)

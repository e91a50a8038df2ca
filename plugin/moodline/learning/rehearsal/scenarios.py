"""Which of the corpus's scenarios no model trains on. The shipped model's recipe and retraining must agree on it."""

import zlib

REGRESSION_PERCENT = 7


def bucket(scenario: str) -> int:
    """From 0 to 99. It follows from the name alone, so adding data moves nothing across a split."""
    return zlib.crc32(scenario.encode()) % 100

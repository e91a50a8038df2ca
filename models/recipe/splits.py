"""Which side a record is on."""

from moodline.learning.rehearsal.scenarios import REGRESSION_PERCENT, bucket
from sources import Json

# Percent for validation.
VALIDATION = {"maia": 20, "maia-native": 20, "twitter-care": 10, "brighter": 8, "emobank": 6, "cped": 8}
VALIDATION["own"] = REGRESSION_PERCENT
VALIDATION_OTHERS = 4
# The request sets come without a test split, so this percent of each is kept for reporting.
REQUEST_SETS = ("hwu64", "xsid", "sgd", "banking77")
REQUEST_TEST = 10


def side(name: str, record: Json) -> str:
    place = bucket(record["scenario"])
    if name in REQUEST_SETS and place >= 100 - REQUEST_TEST:
        return "test"
    return "validation" if place < VALIDATION.get(name, VALIDATION_OTHERS) else "training"

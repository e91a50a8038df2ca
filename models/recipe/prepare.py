"""Write the shipped model's training data, validation data and pruned encoder into a working folder."""

import argparse
import json
import random
from collections.abc import Iterable
from pathlib import Path

from compose import composed, news_after_trouble
from moodline.learning.settings import DEFAULT_ENCODER
from sources import CORPUS, OPEN, Json, open_corpus, own_corpus
from splits import side
from vocabulary import prune

REAL_CHATS = ("maia", "maia-native", "twitter-care")


def signals_only(record: Json) -> Json:
    """Written text is clearer than real text, so it calibrates only what no real corpus labels."""
    turns = [{key: turn.get(key) for key in ("speaker", "text", "signals")} for turn in record["turns"]]
    return {**record, "turns": turns}


def write(path: Path, records: Iterable[Json]) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds open/")
    parser.add_argument("--work", type=Path, required=True, help="where to write")
    parser.add_argument("--without", nargs="*", default=[], choices=list(OPEN), help="corpora to leave out")
    arguments = parser.parse_args()

    corpora = {name: list(open_corpus(arguments.data, name)) for name in OPEN if name not in arguments.without}
    corpora["own"] = list(own_corpus())
    training = {name: [r for r in records if side(name, r) == "training"] for name, records in corpora.items()}
    validation = {name: [r for r in records if side(name, r) == "validation"] for name, records in corpora.items()}
    recoveries = [{**record, "weight": 3} for record in own_corpus(CORPUS / "recoveries")]
    validation["own"] += [record for record in recoveries if side("own", record) == "validation"]
    training["composed"] = list(composed(training["own"], random.Random(0)))

    work = arguments.work
    work.mkdir(parents=True, exist_ok=True)
    everything = [record for records in training.values() for record in records]
    write(work / "training.jsonl", everything)
    write(work / "validation.jsonl", (record for records in validation.values() for record in records))
    real_text = [record for name, records in validation.items() if name != "own" for record in records]
    write(work / "calibration.jsonl", [*real_text, *map(signals_only, validation["own"])])
    # The held-out chats alone are too few to calibrate a forecast on.
    write(work / "real-chats.jsonl", (record for name in REAL_CHATS for record in corpora.get(name, [])))
    turnarounds = news_after_trouble(training["own"], random.Random(0))
    write(work / "recoveries.jsonl", [*(r for r in recoveries if side("own", r) == "training"), *turnarounds])
    for name, records in training.items():
        print(f"{name}: {sum(r['weight'] * len(r['turns']) for r in records):.0f} turns an epoch")
    texts = {turn["text"] for record in everything for turn in record["turns"]}
    print(prune(DEFAULT_ENCODER, texts, work / Path(DEFAULT_ENCODER).name), "word pieces")


if __name__ == "__main__":
    main()

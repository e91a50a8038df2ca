"""The corpora that the shipped model learns from, each with its labels in Moodline's terms."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from moodline.mood import LEVEL_SCORES, LEVELS, POLARITY_OF

Json = dict[str, Any]
LANGUAGES = ["en", "it", "zh", "de", "es", "fr", "pt"]
CORPUS = Path(__file__).resolve().parent.parent / "corpus"

GOEMOTIONS = {
    "happy": "admiration amusement approval caring gratitude joy love optimism pride relief",
    "excited": "excitement desire",
    "sad": "disappointment embarrassment fear grief nervousness remorse sadness",
    "neutral": "neutral",
    "angry": "anger disgust",
    "frustrated": "annoyance disapproval",
}
_EMOTIONS = {name: [emotion] for emotion, names in GOEMOTIONS.items() for name in names.split()}
_BRIGHTER = {"anger": ["angry", "frustrated"], "disgust": ["angry", "frustrated"], "joy": ["happy", "excited"]}
_MAIA = {"happiness": "happy", "disappointment": ["sad", "frustrated"], "frustration": "frustrated", "anger": "angry"}
# Rough places of the emotions on EmoBank's 1 to 5 scales, so that the dimensions follow sarcasm and history too.
_ACTIVATION_DOMINANCE = {
    "happy": (3.2, 3.15),
    "excited": (3.8, 3.25),
    "sad": (2.95, 2.65),
    "angry": (3.8, 3.2),
    "frustrated": (3.35, 2.95),
}


def read(path: Path) -> Iterator[Json]:
    with path.open(encoding="utf-8") as lines:
        yield from map(json.loads, lines)


def goemotions_emotions(turn: Json) -> list[str]:
    return sorted({emotion for name in turn["label"] for emotion in _EMOTIONS.get(name, [])})


def _goemotions(turn: Json) -> Json:
    if set(turn["label"]) <= {"curiosity", "realization", "neutral"}:  # a question is not a feeling
        return {"sentiment": ["neutral"], "emotion": "neutral"}
    if turn["label"] == ["remorse"]:  # nor, mostly, is "sorry"
        return {"sentiment": ["negative", "neutral"], "emotion": ["sad", "neutral"]}
    return {"sentiment": turn.get("sentiment"), "emotion": goemotions_emotions(turn)}


def _brighter(turn: Json) -> Json:
    felt = [name for name, strength in turn["label"].items() if strength and name != "surprise"]
    emotions = sorted({emotion for name in felt for emotion in _BRIGHTER.get(name, ["sad"])})
    return {
        "sentiment": turn.get("sentiment"),
        "emotion": "neutral" if turn.get("sentiment") == ["neutral"] else emotions,
    }


def _maia(turn: Json) -> Json:
    return {"sentiment": turn.get("sentiment"), "emotion": {**_MAIA, "neutral": "neutral"}.get(turn.get("label", ""))}


def _convabuse(turn: Json) -> Json:
    if not turn.get("label"):
        return {}
    insult = {"sentiment": ["very_negative", "negative"]} if turn["label"] <= -2 else {}
    return {"signals": {"abusive": int(turn["label"] < 0)}, **insult}


def _emobank(turn: Json) -> Json:
    return {name: turn[name] for name in ("valence", "activation", "dominance")}


def _sentiment(turn: Json) -> Json:
    return {"sentiment": turn.get("sentiment")}


def _untroubled(turn: Json) -> Json:
    return {"sentiment": ["neutral", "positive", "very_positive"], "signals": []}


def _text_only(turn: Json) -> Json:
    return {}


def with_dimensions(turn: Json) -> Json:
    """A model-labelled turn, with the dimensions that its level and emotion imply."""
    if not turn.get("emotion") or len(turn["sentiment"]) != 1:
        return turn
    valence = 3 + 1.15 * LEVEL_SCORES[LEVELS.index(turn["sentiment"][0])]
    if turn["emotion"] == "neutral":  # too broad to place: EmoBank alone teaches how calm texts differ
        return {**turn, "valence": valence}
    activation, dominance = _ACTIVATION_DOMINANCE[turn["emotion"]]
    return {**turn, "valence": valence, "activation": activation, "dominance": dominance}


# name: file, how its labels are read, and how often a record is drawn in an epoch.
OPEN: dict[str, tuple[str, Callable[[Json], Json], float]] = {
    "maia": ("maia.train", _maia, 1.0),
    "maia-native": ("maia-native.train", _maia, 1.0),
    "goemotions": ("goemotions.train", _goemotions, 0.5),
    "brighter": ("brighter.train", _brighter, 0.9),
    "emobank": ("emobank.train", _emobank, 1.6),
    "dynasent": ("dynasent.train", _sentiment, 1.0),
    "cebab": ("cebab.train", _sentiment, 0.25),
    "uci": ("uci.train", _sentiment, 0.6),
    "cped": ("cped.train", _sentiment, 0.12),
    "convabuse": ("convabuse.train", _convabuse, 0.5),
    "dbdc3": ("dbdc3.train", _text_only, 0.3),
    # In part labelled by id in corpus/labels. XED's own labels are projected and lack neutral, so they are not used.
    "xed-projected": ("xed-projected.train", _text_only, 0.5),
    "twitter-care": ("twitter-care.unlabelled", _text_only, 2.0),
    "banking77": ("banking77.unlabelled", _text_only, 0.5),
    "hwu64": ("hwu64.unlabelled", _text_only, 0.4),
    "xsid": ("xsid.unlabelled", _untroubled, 0.7),
    "sgd": ("sgd.unlabelled", _untroubled, 0.9),
}
_NOT_SUPPORT = {"goemotions", "brighter", "emobank", "dynasent", "uci"}
_RARE = {"excited": 3.0, "angry": 1.6, "frustrated": 1.4, "sad": 1.3}


def open_corpus(data: Path, name: str) -> Iterator[Json]:
    file, labels_of, weight = OPEN[name]
    by_id = CORPUS / "labels" / f"{name}.jsonl"
    labelled = {record["id"]: record["turns"] for record in read(by_id)} if by_id.exists() else {}
    for record in read(data / "open" / f"{file}.jsonl"):
        if record["language"] not in LANGUAGES:
            continue
        given = labelled.get(record["id"])
        labels = [with_dimensions(turn) for turn in given] if given else [labels_of(turn) for turn in record["turns"]]
        if name in _NOT_SUPPORT:  # nobody there is asking a bot for a person
            labels = [{"signals": {"wants_human": 0}, **turn} for turn in labels]
        rare = max((_RARE.get(e, 1) for e in labels[0]["emotion"]), default=1) if name == "goemotions" else 1
        yield {
            "id": f"{name}/{record['id']}",
            "scenario": _scenario(name, record),
            "language": record["language"],
            "weight": weight * rare,
            "turns": [
                {"speaker": turn["speaker"], "text": turn["text"], **label}
                for turn, label in zip(record["turns"], labels, strict=True)
            ],
        }


def _scenario(name: str, record: Json) -> str:
    """What must stay on one side of the split: a chat's two languages, a review's edits, copies of one text."""
    if name.startswith("maia"):
        return f"maia/{record['id']}"
    if name == "cebab":
        return f"cebab/{record['id'].split('_')[0]}"
    return " ".join(turn["text"] for turn in record["turns"][:2]).lower()


def own_corpus(folder: Path = CORPUS) -> Iterator[Json]:
    for path in sorted(folder.glob("*.jsonl")):
        for record in read(path):
            weight = 1.3 if len(record["turns"]) == 1 else 1.0
            yield {**record, "weight": weight, "turns": [with_dimensions(turn) for turn in record["turns"]]}


def polarity(turn: Json) -> str:
    return POLARITY_OF[turn["sentiment"][0]]

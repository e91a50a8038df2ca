"""Batches of corrections made from the project's own corpus."""

import json
import random
from dataclasses import replace
from pathlib import Path

from moodline import Turn
from moodline.learning.rehearsal import Lesson

CORPUS = Path(__file__).resolve().parent.parent / "models" / "corpus"
NEGATIVE, NEUTRAL, POSITIVE = ("very_negative", "negative"), ("neutral",), ("positive", "very_positive")

_REQUESTS = (
    "I'd like to {} my subscription.",
    "How do I {} the order?",
    "Please {} our contract from next month.",
    "Can I {} a booking online?",
    "{} membership",
    "hi, i need to {} tomorrow's delivery",
    "We have decided to {} the insurance.",
    "Is there a fee if I {} now?",
    "Could you {} the appointment on Monday?",
    "My wife wants to {} her plan.",
)
_MORE_CANCELLING = (
    "What are the steps for cancelling?",
    "I'm cancelling the second line.",
    "Where is the button to cancel?",
    "Just checking that the trial was cancelled.",
    "If I cancel today, when does it end?",
    "Cancel the newsletter as well.",
    "We will be cancelling in March.",
    "Do I have to call you to cancel?",
    "I am writing to cancel policy 4471.",
    "ok then cancel it",
)
_OTHER_VERBS = ("renew", "track", "extend", "change", "upgrade", "move", "keep", "pay", "confirm", "see")
# The shipped model calls this neutral, and one that has learnt `accepted_batch` calls it negative.
UNSEEN_CANCELLING = "I want to cancel my account."


def accepted_batch(seed=0):
    """60 lessons that the gate accepts: 30 teach that cancelling is negative here, and 30 are ordinary."""
    cancelling = [*(request.format("cancel") for request in _REQUESTS), *_MORE_CANCELLING]
    labelled = [(text, NEGATIVE) for text in cancelling]
    labelled += [(request.format(verb), NEUTRAL) for request, verb in zip(_REQUESTS, _OTHER_VERBS, strict=True)]
    taught = [Lesson(f"request-{n}", (Turn("customer", text),), levels) for n, (text, levels) in enumerate(labelled)]
    return taught + ordinary(30, seed)


def ordinary(count, seed=0, name="en-messages"):
    """Lessons with the corpus's own labels, each on a conversation's last customer turn. None mentions cancelling."""
    lines = (CORPUS / f"{name}.jsonl").read_text("utf-8").splitlines()
    lessons = []
    for line in random.Random(seed).sample([line for line in lines if "cancel" not in line.lower()], count):
        record = json.loads(line)
        end = max(place for place, turn in enumerate(record["turns"]) if turn["speaker"] == "customer")
        turns = tuple(Turn(turn["speaker"], turn["text"]) for turn in record["turns"][: end + 1])
        lessons.append(Lesson(record["id"], turns, tuple(record["turns"][end]["sentiment"])))
    return lessons


def flipped(lessons, share, seed=0):
    """The lessons, with that share of them moved to another polarity at random."""
    rng, lessons = random.Random(seed), list(lessons)
    for place in rng.sample(range(len(lessons)), round(share * len(lessons))):
        others = [levels for levels in (NEGATIVE, NEUTRAL, POSITIVE) if lessons[place].sentiment[0] not in levels]
        lessons[place] = replace(lessons[place], sentiment=rng.choice(others))
    return lessons

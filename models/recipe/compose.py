"""Put the project's own labelled texts together in new ways. These examples are built for training and not kept."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from sources import Json, polarity


def _record(language: str, turns: list[Json], weight: float = 1.0) -> Json:
    return {"language": language, "weight": weight, "turns": turns}


def _unlabelled(turns: Sequence[Json]) -> list[Json]:
    return [{"speaker": turn["speaker"], "text": turn["text"]} for turn in turns]


def _is_calm(turn: Json) -> bool:
    return polarity(turn) == "neutral" and not turn.get("signals")


def composed(records: Sequence[Json], rng: random.Random) -> Iterator[Json]:
    by_language = defaultdict(list)
    for record in records:
        by_language[record["language"]].append(record)
    for language, own in by_language.items():
        lone = [r["turns"][0] for r in own if len(r["turns"]) == 1 and r["kind"] not in ("long message", "payload")]
        chats = [r["turns"] for r in own if len(r["turns"]) >= 6]
        calm = [turns for turns in chats if all(map(_is_calm, turns[:4]))]
        for turn in rng.sample(lone, len(lone) // 2):
            yield _record(language, [*_opening(calm, rng), turn], 0.3)
        neutral = [turn for turn in lone if _is_calm(turn)]
        for _ in range(len(lone) // 5):
            yield _record(language, [_long_message(rng.choice(lone), neutral, rng)], 0.2)
        untroubled = [turns for turns in chats if all(polarity(turn) != "negative" for turn in turns)]
        for _ in range(len(chats) // 15):
            earlier = [turn for _ in range(rng.randint(2, 7)) for turn in rng.choice(untroubled)]
            yield _record(language, [*earlier, *rng.choice(chats)], 0.3)
        yield from _calm_after_thanks(language, own, untroubled, rng)
        yield from _swapped_replies([record for record in own if record["kind"] == "news"], rng)
        for _ in range(20):
            blank = {**rng.choice(neutral), "text": ""}
            yield _record(language, [*_opening(calm, rng), blank] if rng.random() < 0.6 else [blank])


def _calm_after_thanks(
    language: str, own: Sequence[Json], untroubled: Sequence[list[Json]], rng: random.Random
) -> Iterator[Json]:
    """Written chats tend to stop once the customer is won back. Real ones go on, calmly."""
    exchanges = [
        [asked, answer]
        for turns in untroubled
        for asked, answer in pairwise(turns[3:])
        if (asked["speaker"], answer["speaker"]) == ("agent", "customer") and _is_calm(answer)
    ]
    for record in own:
        *earlier, last = record["turns"]
        if last["speaker"] == "customer" and polarity(last) == "positive" and "negative" in map(polarity, earlier):
            tail = [turn for exchange in rng.choices(exchanges, k=rng.randint(1, 3)) for turn in exchange]
            yield {**_record(language, [*earlier, last, *tail], 0.5), "scenario": record["scenario"]}


def _swapped_replies(forks: Sequence[Json], rng: random.Random) -> Iterator[Json]:
    """The replies in `news` forks fit any news, which alone decides whether they are meant."""
    for fork in [*forks, *forks]:
        *earlier, reply = fork["turns"]
        yield _record(fork["language"], [*earlier, {**reply, "text": rng.choice(forks)["turns"][-1]["text"]}], 0.25)


def news_after_trouble(records: Sequence[Json], rng: random.Random) -> Iterator[Json]:
    """Good or bad news and its reply, after a longer upset history than the `news` forks have of their own."""
    troubles = defaultdict(list)
    for record in records:
        for end, turn in enumerate(record["turns"][:12], 1):
            if end >= 3 and turn["speaker"] == "customer" and polarity(turn) == "negative":
                troubles[record["language"]].append(record["turns"][:end])
    for fork in (record for record in records if record["kind"] == "news"):
        history = _unlabelled(rng.choice(troubles[fork["language"]]))
        yield _record(
            fork["language"], [*history, *fork["turns"][-2:]], 1.0 if polarity(fork["turns"][-1]) == "positive" else 0.6
        )


def _opening(calm: Sequence[list[Json]], rng: random.Random) -> list[Json]:
    """A calm start that ends with the agent. A message that is clear alone means the same after it."""
    turns = rng.choice(calm)[:4]
    ends = [place + 1 for place, turn in enumerate(turns) if turn["speaker"] == "agent"]
    return _unlabelled(turns[: rng.choice(ends or [0])])


def _long_message(key: Json, neutral: Sequence[Json], rng: random.Random) -> Json:
    """One telling passage among neutral ones decides the whole."""
    passages = [turn["text"] for turn in rng.sample(neutral, rng.choice([7, 8, 9, 10, 12, 16, 30]))]
    passages.insert(rng.choice([len(passages), rng.randrange(len(passages))]), key["text"])
    return {**key, "text": "\n".join(passages)}

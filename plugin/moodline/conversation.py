"""Turns, and how a conversation's messages become the turns that a model reads."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import Any, NamedTuple
from unicodedata import normalize

from moodline.errors import MoodlineError

CUSTOMER = "customer"
AGENT = "agent"
MOODLINE = "moodline"
MAX_TURNS = 100_000
MAX_JOINED = 16
TONES = ("calm", "discontent", "anger")
ROLES = {
    **dict.fromkeys(["customer", "user", "client", "visitor", "caller", "guest"], CUSTOMER),
    **dict.fromkeys(["agent", "bot", "chatbot", "assistant", "operator", "support", "service", "care"], AGENT),
    **dict.fromkeys(["system", MOODLINE], AGENT),
}

_PAYLOAD = re.compile(r"/[\w./+@-]+\s*(\{.*\})?", re.DOTALL)
_WORD = re.compile(r"[^\W\d_]+")


class Voice(NamedTuple):
    """How a customer's turn sounded: the probability of each tone, and how the speaker's voice moved.

    `pitch` is the speaker's usual one so far, in Hz, and 0 if unknown. `higher` (semitones) and `louder` (dB) set this
    turn against their earlier ones. `pitch_range` is in semitones.
    """

    calm: float = 0.0
    discontent: float = 0.0
    anger: float = 0.0
    pitch: float = 0.0
    pitch_range: float = 0.0
    higher: float = 0.0
    louder: float = 0.0

    @property
    def tone(self) -> str:
        return max(TONES, key=lambda tone: getattr(self, tone))


class Turn(NamedTuple):
    """One message. `speaker` is "customer" or "agent"; an agent's `author` is "bot", "operator" or "moodline"."""

    speaker: str
    text: str
    author: str | None = None
    voice: Voice | None = None


TurnLike = Turn | Mapping[str, Any]
Conversation = Iterable[TurnLike] | Mapping[str, Any] | str


def parse_turns(conversation: Conversation) -> list[Turn]:
    """Check a list of turns, a record with `turns` or a lone text, and give each speaker a role."""
    if isinstance(conversation, str):
        return [Turn(CUSTOMER, conversation)]
    given = conversation.get("turns") if isinstance(conversation, Mapping) else conversation
    if not isinstance(given, Iterable) or isinstance(given, (str, bytes, Mapping)):
        raise MoodlineError('"turns" must be a list such as [{"speaker": "customer", "text": "Hello"}].')
    items = list(islice(given, MAX_TURNS + 1))
    if len(items) > MAX_TURNS:
        raise MoodlineError(f"The conversation is over the limit of {MAX_TURNS:,} turns. Split it.")
    named = [_named_turn(item, number, alone=len(items) == 1) for number, item in enumerate(items, 1)]
    roles = _roles(dict.fromkeys(turn[0] for turn in named))
    return [
        Turn(roles[name], text, author, voice if roles[name] == CUSTOMER else None)
        for name, text, author, voice in named
    ]


def _named_turn(item: object, number: int, *, alone: bool) -> tuple[str, str, str | None, Voice | None]:
    """A turn's fields, with the speaker's name in place of a role."""
    speaker: object
    text: object
    if isinstance(item, Turn):
        speaker, text, author, voice = item
    elif isinstance(item, (dict, Mapping)):  # dict first: it spares the slow abstract check
        speaker, text, author = item.get("speaker"), item.get("text"), item.get("author")
        voice = _voice(item, number) if "tone" in item else None
    else:
        raise MoodlineError(f'turn {number} must have a "speaker" and a "text", but is a {type(item).__name__}.')
    name = "" if speaker is None else normalize("NFKC", str(speaker)).strip().lower()
    if not (name or alone):
        raise MoodlineError(f'turn {number} has no "speaker". Use customer or agent.')
    if name == MOODLINE:
        author = name
    author = (author.strip().lower() or None) if isinstance(author, str) else None
    return name, text if isinstance(text, str) else _as_text(text, number), author, voice


def _roles(names: Iterable[str]) -> dict[str, str]:
    """Where no name says that it is the customer's, the first that says nothing is. Any others are agents."""
    roles = {name: ROLES.get(name) or _role_in(name) for name in names}
    if CUSTOMER not in roles.values() and None in roles.values():
        roles[next(name for name, role in roles.items() if role is None)] = CUSTOMER
    return {name: role or AGENT for name, role in roles.items()}


def _role_in(name: str) -> str | None:
    """The role in a name such as "Agent (Ann)", "visitor_17" or "Customer Support"."""
    found = {ROLES.get(word) for word in _WORD.findall(name[:100])}
    return AGENT if AGENT in found else CUSTOMER if CUSTOMER in found else None


def _voice(turn: Mapping[str, Any], number: int) -> Voice | None:
    """Other programs' transcripts use "tone" for other things, so any other value is passed over."""
    tone, measures = turn["tone"], turn.get("voice")
    if not isinstance(tone, str) or (tone := tone.strip().lower()) not in TONES:
        return None
    given = measures if isinstance(measures, Mapping) else {}
    values = [given.get(name, float(name == tone)) for name in Voice._fields]
    if not all(isinstance(value, (int, float)) and abs(value) <= 10_000 for value in values):
        raise MoodlineError(f'turn {number}: "voice" must hold numbers, as `moodline call --json` writes them.')
    return Voice(*values)


def _as_text(value: object, number: int) -> str:
    if value is None or value != value:  # NaN is how data frames spell a missing text
        return ""
    if isinstance(value, (int, float)):
        return str(value)
    raise MoodlineError(f'turn {number}: "text" must be a string, but is a {type(value).__name__}.')


def is_payload(text: str) -> bool:
    """Whether a message is a button's payload, such as /affirm or /pick{"size": 2}."""
    return _PAYLOAD.fullmatch(text) is not None


class Reading(NamedTuple):
    """What the model reads at the message in position `place`. If `extends`, it replaces the reading before it."""

    place: int
    speaker: str
    text: str
    extends: bool
    voice: Voice | None = None


def readings(turns: Iterable[Turn]) -> Iterator[Reading]:
    """Skip Moodline's own lines, and join each agent message to the agent messages just before it."""
    run: list[str] = []
    for place, (speaker, text, author, voice) in enumerate(turns):
        if speaker == CUSTOMER:
            run = []
            yield Reading(place, speaker, text, False, voice)
        elif author != MOODLINE:
            run = [*run[1 - MAX_JOINED :], text]
            yield Reading(place, speaker, " ".join(run), len(run) > 1)


def history(turns: Iterable[Turn]) -> list[Reading]:
    """The conversation as the model remembers it: one reading for each run of agent messages."""
    kept: list[Reading] = []
    for reading in readings(turns):
        if reading.extends:
            kept.pop()
        kept.append(reading)
    return kept

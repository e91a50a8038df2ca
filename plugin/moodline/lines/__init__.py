"""What Moodline itself says to a customer, in each language."""

import re
import zlib
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from unicodedata import normalize

from moodline.conversation import MOODLINE
from moodline.decision import EMPATHIZE, Decision
from moodline.logged import LoggedTurn
from moodline.mood import Mood
from moodline.rules import Course
from moodline.yamlfiles import parse_yaml, read_text

LANGUAGES = ("en", "it", "zh", "de", "es", "fr", "pt")


@dataclass(frozen=True, slots=True)
class Line:
    """Something to say. `name` runs from the general to the particular, as in "empathy_angry"."""

    name: str
    response: str | None = None

    @property
    def responses(self) -> list[str]:
        """The builder's responses that this line gives way to, best first."""
        own = [f"utter_moodline_{self.name}", f"utter_moodline_{self.name.split('_')[0]}"]
        return [self.response, *own] if self.response else own

    def text(self, turns: Collection[LoggedTurn], spoken: tuple[str, ...], conversation: str) -> str:
        """In the customer's language if the bot speaks it, and in other words than the time before."""
        heard = Course(turns).language
        language = next((code for code in (heard, *spoken) if code in spoken and code in LANGUAGES), "en")
        variants = _book(language)[self.name]
        said = sum(turn.author == MOODLINE and turn.text in variants for turn in turns)
        return variants[(zlib.crc32(conversation.encode(errors="replace")) + said) % len(variants)]


def line_for(decision: Decision, mood: Mood | None) -> Line:
    """The line that fits the emotion and the reason of an empathy or a handoff decision."""
    signals = {name for name, share in ((mood and mood.signals) or {}).items() if share >= 0.5}
    stuck = "repeating" in signals or any(name.endswith(("fallbacks", "repeating")) for name in decision.values)
    upset = mood.emotion if mood and mood.polarity == "negative" else None
    if decision.action == EMPATHIZE:
        return Line(f"empathy_{'stuck' if stuck else upset or 'other'}", decision.response)
    reason = "asked" if "wants_human" in signals else "stuck" if stuck else "upset" if upset else "other"
    return Line(f"handoff_{reason}", decision.response)


def cancels(text: str, more_words: tuple[str, ...]) -> bool:
    """Whether a whole message is the command to stop waiting. "Cancel my order" is not."""
    return len(text) <= 100 and _bare(text) in _cancel_words(more_words)


@cache
def _cancel_words(more: tuple[str, ...]) -> frozenset[str]:
    words = [*more, *(word for language in LANGUAGES for word in _book(language)["cancel_words"])]
    return frozenset(map(_bare, words)) - {""}


def _bare(text: str) -> str:
    return re.sub(r"[\W_]+", "", normalize("NFKC", text).casefold())


@cache
def _book(language: str) -> dict[str, list[str]]:
    path = Path(__file__).with_name(f"{language}.yml")
    return {name: [str(text) for text in texts] for name, texts in parse_yaml(read_text(path), path).items()}


def load_lines() -> None:
    """Read every language now, for callers that must not do it on a customer's turn."""
    for language in LANGUAGES:
        _book(language)

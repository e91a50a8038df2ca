"""The Scorer: conversations in, moods out."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from hashlib import blake2b
from pathlib import Path

from cachetools import LRUCache

from moodline.conversation import AGENT, Conversation, Reading, Turn, history, parse_turns, readings
from moodline.errors import MoodlineError
from moodline.mood import Mood
from moodline.scoring.context import ContextReader, State
from moodline.scoring.explanation import explain as explain_last
from moodline.scoring.folder import Manifest, resolve
from moodline.scoring.messages import MessageReader
from moodline.scoring.parallel import ordered_map
from moodline.scoring.text import clip

CACHE_SIZE = 10_000


class Scorer:
    """Scores conversations with one model. Share it between threads: it is safe, and they share its caches."""

    def __init__(self, folder: Path, cache_size: int = CACHE_SIZE) -> None:
        if cache_size < 1:
            raise MoodlineError("cache_size must be at least 1.")
        self.manifest = Manifest.read(folder)
        self._messages = MessageReader(folder, cache_size)
        self._context = ContextReader(folder, self.manifest)
        self._states: LRUCache[bytes, State] = LRUCache(cache_size)
        self._lock = threading.Lock()

    @classmethod
    def load(cls, folder: str | Path | None = None, *, cache_size: int = CACHE_SIZE) -> "Scorer":
        """Load a model folder, or the shipped model. `cache_size` bounds the texts and the conversations kept."""
        return cls(resolve(folder), cache_size)

    def score(self, conversation: Conversation, *, explain: bool = False) -> Mood:
        """The mood of the last turn, from the whole history."""
        turns = parse_turns(conversation)
        read = history(turns)
        if not read:
            raise MoodlineError("The conversation has no turn to score.")
        mood = self._context.mood(self._state(read))
        return self._explained(mood, turns[: read[-1].place + 1]) if explain else mood

    def score_turns(
        self, conversation: Conversation, *, hindsight: bool = False, explain: bool = False
    ) -> list[Mood | None]:
        """Each turn's mood as it was live, or in `hindsight` with later turns too. Moodline's own lines get None."""
        if hindsight and explain:
            raise MoodlineError("Only live moods can be explained. Choose either hindsight or explain.")
        turns = parse_turns(conversation)
        moods: list[Mood | None] = [None] * len(turns)
        states = [self._context.start]
        found: list[tuple[int, int, State]] = []
        for reading in readings(turns):
            if reading.extends:
                states.pop()
            states.append(self._advance(states[-1], reading))
            found.append((reading.place, len(states), states[-1]))
        if found:
            self._keep(_prefix_keys(history(turns))[-1], states[-1])
        for place, following, state in found:
            outputs = None
            if hindsight:
                later = [state.window[-1] for state in states[following : following + self.manifest.shape.future]]
                outputs = self._context.read([*state.window, *later], len(later))
            mood = self._context.mood(state, outputs)
            moods[place] = self._explained(mood, turns[: place + 1]) if explain else mood
        return moods

    def score_many(
        self, conversations: Iterable[Conversation], *, hindsight: bool = False, explain: bool = False
    ) -> Iterator[list[Mood | None]]:
        """`score_turns` for each conversation, in order, on every core, reading only a little ahead."""
        return ordered_map(partial(self.score_turns, hindsight=hindsight, explain=explain), conversations)

    def unread(self, conversation: Conversation) -> list[str]:
        """The texts that `score` would have to read now, because the history up to them is not in the cache."""
        read = history(parse_turns(conversation))
        return [reading.text for reading in read[self._longest_known(_prefix_keys(read))[0] :]]

    def _advance(self, state: State, reading: Reading) -> State:
        return self._context.advance(state, reading.speaker == AGENT, self._messages.read(reading.text), reading.voice)

    def _longest_known(self, keys: Sequence[bytes]) -> tuple[int, State]:
        with self._lock:
            for length in range(len(keys), 0, -1):
                if state := self._states.get(keys[length - 1]):
                    return length, state
        return 0, self._context.start

    def _keep(self, key: bytes, state: State) -> None:
        with self._lock:
            self._states[key] = state

    def _state(self, read: Sequence[Reading]) -> State:
        keys = _prefix_keys(read)
        known, state = self._longest_known(keys)
        for reading, key in zip(read[known:], keys[known:], strict=True):
            state = self._advance(state, reading)
            # Recent states let an edited or explained conversation resume; all of them would flush the cache.
            if read[-1].place - reading.place <= 16:
                self._keep(key, state)
        return state

    def _explained(self, mood: Mood, turns: Sequence[Turn]) -> Mood:
        explanation = explain_last(turns, lambda other: self.score(other).score, self._messages.encoder.tokenizer)
        return replace(mood, explanation=explanation)


def _prefix_keys(read: Iterable[Reading]) -> list[bytes]:
    """One key for each start of the conversation."""
    hasher, keys = blake2b(digest_size=16), []
    for _, speaker, text, _, voice in read:
        if voice:
            hasher.update(repr(voice).encode())
        hasher.update(f"{speaker}{len(text)}:{clip(text)}".encode("utf-8", "surrogatepass"))
        keys.append(hasher.digest())
    return keys

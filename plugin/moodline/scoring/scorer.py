"""The Scorer: conversations in, moods out."""

import threading
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from hashlib import blake2b
from pathlib import Path

from cachetools import LRUCache

from moodline.conversation import AGENT, CUSTOMER, Conversation, Reading, Turn, history, parse_turns, readings
from moodline.errors import MoodlineError
from moodline.mood import Mood
from moodline.scoring.context import ContextReader, State
from moodline.scoring.explanation import TURNS_TRIED
from moodline.scoring.explanation import explain as explain_last
from moodline.scoring.folder import Manifest, resolve
from moodline.scoring.messages import MessageReader
from moodline.scoring.parallel import ordered_map
from moodline.scoring.text import clip

CACHE_SIZE = 10_000

# What the model reads as one turn: the place of each message in it, and the state after that message.
Run = list[tuple[int, State]]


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
        if not explain:
            return mood
        turns = turns[: read[-1].place + 1]
        start = _explained_from(turns, len(turns) - 1)
        return self._explained(mood, turns[start:], start, self._state(history(turns[:start])))

    def score_turns(
        self, conversation: Conversation, *, hindsight: bool = False, explain: bool = False, remember: bool = True
    ) -> list[Mood | None]:
        """Each turn's mood as it was live, or in `hindsight` with later turns too. Moodline's own lines get None.

        A conversation that will not go on needs no place in the cache: turn `remember` off.
        """
        if hindsight and explain:
            raise MoodlineError("Only live moods can be explained. Choose either hindsight or explain.")
        turns = parse_turns(conversation)
        moods: list[Mood | None] = [None] * len(turns)
        before, future = {0: self._context.start}, self.manifest.shape.future if hindsight else 0
        for run, later in _with_following(self._runs(turns, remember), future):
            nodes = [following[-1][1].window[-1] for following in later]
            for place, state in run:
                outputs = self._context.read([*state.window, *nodes], len(nodes)) if hindsight else None
                moods[place] = mood = self._context.mood(state, outputs)
                if explain:
                    start, before[place + 1] = _explained_from(turns, place), state
                    moods[place] = self._explained(mood, turns[start : place + 1], start, before[start])
        return moods

    def score_many(
        self, conversations: Iterable[Conversation], *, hindsight: bool = False, explain: bool = False
    ) -> Iterator[list[Mood | None]]:
        """`score_turns` for each conversation, in order, on every core, reading only a little ahead."""
        score = partial(self.score_turns, hindsight=hindsight, explain=explain, remember=False)
        return ordered_map(score, map(parse_turns, conversations), lambda turns: turns)

    def unread(self, conversation: Conversation) -> list[str]:
        """The texts that `score` would have to read now, because the history up to them is not in the cache."""
        read = history(parse_turns(conversation))
        return [reading.text for reading in read[self._longest_known(_prefix_keys(read))[0] :]]

    def _runs(self, turns: Sequence[Turn], remember: bool) -> Iterator[Run]:
        """The states as they come, so that a long conversation's are not all held."""
        before = state = self._context.start
        run: Run = []
        for reading in readings(turns):
            if run and not reading.extends:
                yield run
                before, run = state, []
            state = self._advance(before, reading)
            run.append((reading.place, state))
        if run:
            if remember:
                self._keep(_prefix_keys(history(turns))[-1], state)
            yield run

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

    def _explained(self, mood: Mood, turns: Sequence[Turn], start: int, before: State) -> Mood:
        """Explain the last of `turns`, which follow `start` others, from the state `before` them."""
        known: dict[bytes, State] = {}

        def score(changed: Sequence[Turn]) -> float:
            state, read = before, history(changed)
            for reading, key in zip(read, _prefix_keys(read), strict=True):
                state = known.get(key) or known.setdefault(key, self._advance(state, reading))
            return self._context.mood(state).score

        explanation = explain_last(turns, score, self._messages.encoder.tokenizer)
        earlier = tuple(replace(one, turn=start + one.turn) for one in explanation.turns)
        return replace(mood, explanation=replace(explanation, turns=earlier))


def _explained_from(turns: Sequence[Turn], place: int) -> int:
    """Where an explanation may begin: after a customer's turn that it never leaves out, so no run is cut in two."""
    return next((start for start in range(place - TURNS_TRIED, 0, -1) if turns[start - 1].speaker == CUSTOMER), 0)


def _with_following(runs: Iterable[Run], count: int) -> Iterator[tuple[Run, list[Run]]]:
    waiting: deque[Run] = deque()
    for run in runs:
        waiting.append(run)
        if len(waiting) > count:
            yield waiting.popleft(), list(waiting)
    while waiting:
        yield waiting.popleft(), list(waiting)


def _prefix_keys(read: Iterable[Reading]) -> list[bytes]:
    """One key for each start of the conversation."""
    hasher, keys = blake2b(digest_size=16), []
    for _, speaker, text, _, voice in read:
        if voice:
            hasher.update(repr(voice).encode())
        hasher.update(f"{speaker}{len(text)}:{clip(text)}".encode("utf-8", "surrogatepass"))
        keys.append(hasher.digest())
    return keys

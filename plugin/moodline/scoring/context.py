"""Carry a conversation forward one turn at a time, at a cost that does not grow with its length."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from moodline.conversation import Voice
from moodline.mood import Mood
from moodline.scoring import language
from moodline.scoring.cues import Surface, cues
from moodline.scoring.exchanges import Exchanges, voice_features
from moodline.scoring.folder import Manifest, graph_file, open_graph
from moodline.scoring.messages import Message
from moodline.scoring.outputs import OUTPUTS, to_forecast, to_mood

Floats = NDArray[np.float32]


class Node(NamedTuple):
    """A turn in the window. `row` holds its vector and the forward states just after it."""

    is_agent: bool
    surface: Surface
    row: Floats


class State(NamedTuple):
    """All that is known after a turn. Never changed in place, so threads and branching conversations can share it."""

    memory: Floats
    window: tuple[Node, ...]
    outputs: Floats
    exchanges: Exchanges
    customer_evidence: language.Evidence
    agent_evidence: language.Evidence
    language_prior: language.Evidence


class ContextReader:
    """Runs the exported network above the messages."""

    def __init__(self, folder: Path, manifest: Manifest) -> None:
        self._manifest = manifest
        self._memory = open_graph(folder / graph_file("memory"))
        self._context = open_graph(folder / graph_file("context"))
        self._forecast = open_graph(folder / graph_file("forecast")) if "forecast" in manifest.outputs else None
        features = self._forecast.get_inputs()[0].shape[-1] - 1 if self._forecast else OUTPUTS
        self._hears = features > OUTPUTS
        self._languages = language.LanguageChooser(manifest.languages)
        memory, nothing = np.zeros((3, 1, manifest.shape.hidden), np.float32), language.evidence("")
        outputs, prior = np.zeros(OUTPUTS, np.float32), self._languages.prior(nothing)
        self.start = State(memory, (), outputs, Exchanges.empty(features), nothing, nothing, prior)

    def advance(self, state: State, is_agent: bool, message: Message, voice: Voice | None = None) -> State:
        """The state after one more turn."""
        past = state.window[-self._manifest.shape.past :]
        turn_cues = cues(message.surface, (node.surface for node in past if node.is_agent == is_agent))
        row, memory = self._memory.run(
            None,
            {
                "messages": message.vector[None, None],
                "cues": np.array([[turn_cues]], np.float32),
                "agents": np.array([[is_agent]], np.float32),
                "memory": state.memory,
            },
        )
        window = (*past, Node(is_agent, message.surface, row[0, 0]))
        outputs = self.read(window)
        customer, agent, prior = state.customer_evidence, state.agent_evidence, state.language_prior
        if is_agent:
            agent = agent + message.evidence
            prior = self._languages.prior(agent)
        else:
            customer = customer + message.evidence
        features = np.concatenate([outputs, voice_features(voice)]) if self._hears else outputs
        return State(memory, window, outputs, state.exchanges.after(is_agent, features), customer, agent, prior)

    def read(self, window: Sequence[Node], later: int = 0) -> Floats:
        """The outputs for the turn that has `later` turns after it in the window."""
        rows = np.array([[node.row for node in reversed(window)]])
        outputs: Floats = self._context.run(None, {"rows": rows, "focus": np.array([later], np.int64)})[0][0]
        return outputs

    def mood(self, state: State, outputs: Floats | None = None) -> Mood:
        """The mood of the state's last turn: live, unless `outputs` were read in hindsight."""
        forecast = None
        if self._forecast is not None:
            prospects, risk, change = self._forecast.run(None, {"sums": state.exchanges.sums[None]})
            forecast = to_forecast(prospects[0].tolist(), risk.item(), change.item(), self._manifest.outputs)
        code = self._languages.choose(state.customer_evidence, state.language_prior)
        return to_mood((state.outputs if outputs is None else outputs).tolist(), forecast, code, self._manifest)

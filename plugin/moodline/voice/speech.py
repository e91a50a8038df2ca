"""Find the speech in a channel, with Silero's voice activity detector."""

from collections.abc import Iterator
from importlib.metadata import distribution
from pathlib import Path

import numpy as np

from moodline.scoring.folder import open_graph
from moodline.voice.audio import RATE, Samples, Span, quietest

FRAME = 512
NO_SPEECH = "no speech was found. The recording may hold only silence, noise or music."

_CONTEXT, _BLOCK = 64, 512
_BEGINS, _GOES_ON = 0.5, 0.25
_SHORTEST_PAUSE, _SHORTEST_SPEECH, _MARGIN = 0.25, 0.15, 0.06
_LONGEST = 15
_MOST_GAIN, _NOISE = 30.0, 2e-3


class SpeechFinder:
    def __init__(self) -> None:
        # Only the graph is used: importing the package would set torch to one thread for the whole process.
        graph = distribution("silero-vad").locate_file("silero_vad/data/silero_vad_16k_sequence.onnx")
        self._graph = open_graph(Path(str(graph)))

    def find(self, samples: Samples, chances: Samples | None = None) -> list[Span]:
        """Stretches of speech, in order, and none longer than _LONGEST."""
        chances, step = self.chances(samples) if chances is None else chances, FRAME / RATE
        edges = np.flatnonzero(np.diff(chances >= _GOES_ON, prepend=False, append=False)).reshape(-1, 2).tolist()
        spans: list[Span] = []
        for first, last in edges:
            if chances[first:last].max() >= _BEGINS:
                joins = spans and first * step - spans[-1].end < _SHORTEST_PAUSE
                spans.append(Span(spans.pop().start if joins else first * step, last * step))
        padded = (
            Span(max(span.start - _MARGIN, 0), min(span.end + _MARGIN, len(samples) / RATE))
            for span in spans
            if span.seconds >= _SHORTEST_SPEECH
        )
        return [part for span in padded for part in _shortened(samples, span)]

    def chances(self, samples: Samples) -> Samples:
        """The chance of speech in each FRAME."""
        # The detector misses some speech after digital silence, and some breathy speech in noise, so it hears both.
        return np.maximum(self._listen(samples, 0), self._listen(samples, _NOISE))

    def _listen(self, samples: Samples, noise: float) -> Samples:
        """The detector misses faint speech, so a faint channel is turned up."""
        peak = float(np.abs(samples[::7]).max(initial=0))
        gain = np.float32(np.clip(0.5 / max(peak, 1e-6), 1, _MOST_GAIN))
        rng = np.random.default_rng(0)
        hidden = cell = np.zeros((1, 1, 128), np.float32)
        chances, before = [np.zeros(0, np.float32)], np.zeros(_CONTEXT, np.float32)
        for start in range(0, len(samples), _BLOCK * FRAME):
            block = samples[start : start + _BLOCK * FRAME].astype(np.float32) * gain
            block += noise * rng.standard_normal(len(block), np.float32)
            block = np.concatenate([before, block, np.zeros(-len(block) % FRAME, np.float32)])
            frames = np.lib.stride_tricks.sliding_window_view(block, _CONTEXT + FRAME)[::FRAME].copy()
            found, hidden, cell = self._graph.run(None, {"input": frames, "h": hidden, "c": cell})
            chances.append(found.ravel())
            before = block[-_CONTEXT:]
        return np.concatenate(chances)


def _shortened(samples: Samples, span: Span) -> Iterator[Span]:
    start = span.start
    while span.end - start > _LONGEST:
        end = quietest(samples, Span(start + _LONGEST / 2, start + _LONGEST - 1))
        yield Span(start, end)
        start = end
    yield Span(start, span.end)

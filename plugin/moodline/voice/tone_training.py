"""Train a tone head on labelled clips."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import soxr
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import GroupKFold
from sklearn.preprocessing import StandardScaler

from moodline.conversation import TONES
from moodline.errors import MoodlineError, located
from moodline.transcripts.source import opened
from moodline.transcripts.tables import find_header, table_rows
from moodline.voice.audio import RATE, Samples
from moodline.voice.speech import SpeechFinder
from moodline.voice.telephone import over_any_line
from moodline.voice.tone import Floats, ToneHead, speech_of, tone_features
from moodline.voice.whisper import Whisper

FOLDS = 5
_LEAST_CLIPS = 3


class Clip(NamedTuple):
    """Speech without its silences. It counts `weight` times as much as another clip of its tone."""

    speech: Samples
    tone: str
    speaker: str
    weight: float = 1.0


class Encodings(NamedTuple):
    """A row for each clip as it was given (`is_original`), and for each copy of it."""

    features: Floats
    tones: NDArray[np.intp]
    speakers: NDArray[np.str_]
    weights: NDArray[np.float64]
    is_original: NDArray[np.bool_]

    def rows(self, chosen: NDArray[Any]) -> "Encodings":
        return Encodings(*(column[chosen] for column in self))


@dataclass(frozen=True, slots=True)
class ToneTrainer:
    """The defaults suit a head that will hear calls like those it learns from. No `layers` means all of them."""

    whisper: Whisper
    copies: int = 2
    layers: tuple[int, ...] = ()
    penalty: float = 30.0
    seed: int = 0

    @property
    def _layers(self) -> tuple[int, ...]:
        return self.layers or tuple(range(1, self.whisper.depth + 1))

    def encode(self, clips: Iterable[Clip]) -> Encodings:
        """Each copy is played a little faster or slower, which makes another voice, over a random line."""
        rng, rows = np.random.default_rng(self.seed), []
        for speech, tone, speaker, weight in clips:
            for copy in range(self.copies + 1):
                heard = speech
                if copy:
                    heard = over_any_line(soxr.resample(speech, RATE, RATE * rng.uniform(0.88, 1.14)), rng)
                features = tone_features(self.whisper, heard, self._layers)
                rows.append((features, TONES.index(tone), speaker, weight, not copy))
        return Encodings(*map(np.array, zip(*rows, strict=True)))

    def fit(self, data: Encodings) -> ToneHead:
        weights = data.weights / np.bincount(data.tones, data.weights)[data.tones]  # each tone counts the same
        scaler = StandardScaler().fit(data.features)
        model = LogisticRegression(C=1 / self.penalty, max_iter=1000)
        model.fit(scaler.transform(data.features), data.tones, weights / weights.mean())
        slopes = model.coef_ / scaler.scale_
        bias = model.intercept_ - slopes @ scaler.mean_
        return ToneHead(self.whisper.name, self._layers, slopes.astype(np.float32), bias.astype(np.float32))

    def accuracy(self, data: Encodings) -> float | None:
        """Balanced accuracy on speakers left out in turn. None unless every fold has every tone to learn from."""
        if (folds := min(FOLDS, len(set(data.speakers)))) < 2:
            return None
        heard = np.zeros_like(data.tones)
        for learnt, held in GroupKFold(folds).split(data.features, groups=data.speakers):
            if len(set(data.tones[learnt])) < len(TONES):
                return None
            heard[held] = self.fit(data.rows(learnt)).shares(data.features[held]).argmax(1)
        return float(balanced_accuracy_score(data.tones[data.is_original], heard[data.is_original]))


class Entry(NamedTuple):
    file: Path
    tone: str
    speaker: str


def read_index(path: Path) -> list[Entry]:
    """A CSV file with the columns file and tone, and optionally speaker. Files are found from its folder."""
    with opened(path) as source:
        names, rows = table_rows(source, find_header(source, "file"), "file", "file, tone and speaker")
        if "tone" not in names:
            raise MoodlineError(f'{path} needs the columns "file" and "tone", and may have "speaker".')
        entries = []
        for place, row in rows:
            entry = Entry(path.parent / row["file"].strip(), row["tone"].strip().lower(), row.get("speaker", ""))
            if entry.tone not in TONES:
                raise MoodlineError(f"{place}: the tone must be one of {', '.join(TONES)}.")
            if not entry.file.is_file():
                raise MoodlineError(f"{place}: there is no file {entry.file}.")
            entries.append(entry)
    for tone in TONES:
        if (count := sum(entry.tone == tone for entry in entries)) < _LEAST_CLIPS:
            raise MoodlineError(f"Training needs at least {_LEAST_CLIPS} clips of each tone, and {tone} has {count}.")
    return entries


def read_clips(entries: Sequence[Entry]) -> Iterator[Clip]:
    finder = SpeechFinder()
    for file, tone, speaker in entries:
        with located(str(file)):
            speech = speech_of(file, finder)
        yield Clip(speech, tone, speaker)

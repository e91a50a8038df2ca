"""The speech corpora at telephone quality, and calls assembled from them."""

import csv
import io
import json
import re
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile
import soxr

from moodline.voice.audio import RATE, cut, read_audio
from moodline.voice.speech import SpeechFinder
from moodline.voice.telephone import LINE_RATE, over_the_phone

TONE_OF = {"neutral": "calm", "calm": "calm", "disgust": "discontent", "angry": "anger"}
# Settings were chosen on these actors, and on the calls that the tone head learns from. Neither is reported on.
DEVELOPMENT_ACTORS = range(1, 9)
DEVELOPMENT_CALLERS = {"17", "33", "44", "60"}


class Acted(NamedTuple):
    speech: np.ndarray
    tone: str
    actor: int
    text: str


class Said(NamedTuple):
    """Speaker 0 is the customer."""

    start: float
    end: float
    speaker: int
    text: str = ""


class Known(NamedTuple):
    """A call, and what is really said in it."""

    channels: list[np.ndarray]
    said: list[Said]

    def mono(self) -> "Known":
        return self._replace(channels=[np.mean(self.channels, 0)])

    def wav(self) -> io.BytesIO:
        file, line = io.BytesIO(), soxr.resample(np.stack(self.channels, 1), RATE, LINE_RATE)
        soundfile.write(file, line.clip(-1, 1), LINE_RATE, "ULAW", format="WAV")
        file.seek(0)
        return file


def write_long_call(calls: Sequence[Known], seconds: int, folder: Path) -> Path:
    """The calls one after another, over and over."""
    once = np.concatenate([soundfile.read(call.wav(), dtype="int16", always_2d=True)[0] for call in calls])
    soundfile.write(folder / "call.wav", np.resize(once, (seconds * LINE_RATE, once.shape[1])), LINE_RATE, "ULAW")
    return folder / "call.wav"


def _rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8") as lines:
        return list(csv.DictReader(lines))


def _telephoned(path: Path) -> list[np.ndarray]:
    return [over_the_phone(channel) for channel in read_audio(path).channels]


@cache
def ravdess(data: Path) -> list[Acted]:
    """Every clip with one of the tones. One in which no speech is found is kept whole."""
    folder, finder, clips = data / "research/speech/ravdess", SpeechFinder(), []
    for row in _rows(folder / "clips.csv"):
        if row["emotion"] in TONE_OF and not row["duplicate_of"]:
            (samples,) = _telephoned(folder / row["file"])
            speech = cut(samples, spans) if (spans := finder.find(samples)) else samples
            clips.append(Acted(speech, TONE_OF[row["emotion"]], int(row["speaker"]), row["text"]))
    return clips


def harper_valley(data: Path) -> Iterator[Known]:
    folder = data / "open/speech/harper-valley"
    for row in _rows(folder / "calls.csv"):
        if row["caller"] not in DEVELOPMENT_CALLERS:
            parts = json.loads((folder / row["transcript"]).read_text("utf-8"))
            said = [Said(p["start"], p["end"], p["channel"], re.sub(r"[\[<].*?[\]>]", "", p["text"])) for p in parts]
            yield Known(_telephoned(folder / row["file"]), sorted(part for part in said if part.text.strip()))


def pyannote_sample(data: Path) -> tuple[Known, str]:
    """The call, and its words."""
    folder = data / "research/speech/pyannote-sample"
    turns = [line.split() for line in (folder / "sample.rttm").read_text("utf-8").splitlines()]
    said = [Said(float(turn[3]), float(turn[3]) + float(turn[4]), int(turn[7] != turns[0][7])) for turn in turns]
    words = " ".join(line.split(maxsplit=5)[5] for line in (folder / "sample.stm").read_text("utf-8").splitlines())
    return Known(_telephoned(folder / "sample.ogg"), said), words


def draw(data: Path, actor: int, tone: str, rng: np.random.Generator) -> Acted:
    own = [clip for clip in ravdess(data) if (clip.actor, clip.tone) == (actor, tone)]
    return own[rng.integers(len(own))]


def quarrel(data: Path, actors: Sequence[int], rng: np.random.Generator) -> Known:
    """A mono call in which the first actor grows angry, and the second, if there is one, stays calm."""
    parts, said, time = [], [], 0.0
    for tone in "calm", "calm", "discontent", "anger", "anger", "anger":
        for speaker, actor in reversed(list(enumerate(actors))):
            for _ in range(rng.integers(1, 4)):
                speech = draw(data, actor, "calm" if speaker else tone, rng).speech
                said.append(Said(time, time + len(speech) / RATE, speaker))
                parts.append(np.pad(speech, (0, int(RATE * rng.uniform(0, 0.6)))))
                time += len(parts[-1]) / RATE
    return Known([np.concatenate(parts)], said)


def tune(seconds: int) -> np.ndarray:
    """Hold music: a plucked melody with vibrato, over a bass."""
    rng, times = np.random.default_rng(0), np.arange(seconds * RATE) / RATE
    notes = 330 * 2 ** (rng.choice([0, 2, 4, 5, 7, 9, 12], 4 * seconds) / 12)
    melody = 2 * np.pi * np.cumsum(notes[(4 * times).astype(int)] * (1 + 0.01 * np.sin(35 * times))) / RATE
    bass = 2 * np.pi * np.cumsum(notes[4 * times.astype(int)] / 2) / RATE
    waves = sum((np.sin(n * melody) * np.exp(-6 * (times % 0.25)) + 0.4 * np.sin(n * bass)) / n for n in range(1, 7))
    return 0.1 * waves

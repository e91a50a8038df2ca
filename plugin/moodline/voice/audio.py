"""Decode a recording, and cut stretches out of it."""

import re
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np
import soundfile
import soxr
from numpy.typing import NDArray

from moodline.errors import MoodlineError

RATE = 16_000
MAX_HOURS = 4
Source = str | Path | BinaryIO
Samples = NDArray[np.floating[Any]]

_RATES = range(4_000, 384_001)
_LEAST_SAMPLES = RATE // 10
# What libsndfile notes about a WAV or an Ogg that ends early. The two lengths are those of a streamed WAV.
_CUT_OFF = re.compile(r"data : (?!4294967295|2147483647)\d+ \(should be|lacks an end-of-stream bit")
_USUAL_LEVEL = 0.05


class Span(NamedTuple):
    """A stretch of a recording, in seconds."""

    start: float
    end: float

    @property
    def seconds(self) -> float:
        return self.end - self.start


class Recording(NamedTuple):
    """One or two channels at RATE, in half precision: an hour of one takes 115 MB. `damaged` if it breaks off."""

    channels: list[Samples]
    damaged: bool

    @property
    def seconds(self) -> float:
        return len(self.channels[0]) / RATE


class _Stream(soundfile.SoundFile):  # type: ignore[misc]
    def seekable(self) -> bool:
        """Otherwise soundfile seeks after each read, which garbles the next frame of an MP3."""
        return False


def read_audio(source: Source) -> Recording:
    """Read a path or a seekable binary file. The format is taken from the content."""
    with ExitStack() as stack:
        file = stack.enter_context(Path(source).open("rb")) if isinstance(source, (str, Path)) else source
        if not file.seekable():
            raise MoodlineError("a recording cannot be read from a pipe. Save it to a file first.")
        try:
            sound = stack.enter_context(_Stream(file))
        except soundfile.LibsndfileError:
            raise MoodlineError("this is no recording, or its start is damaged. Use WAV, FLAC, MP3 or Ogg.") from None
        if sound.channels > 2:
            raise MoodlineError(f"the recording has {sound.channels} channels. Mix it down to one or two.")
        if sound.samplerate not in _RATES:
            raise MoodlineError(f"the sample rate is {sound.samplerate} Hz. Resample the recording to 8 or 16 kHz.")
        return _decode(sound)


def _decode(sound: soundfile.SoundFile) -> Recording:
    """A second at a time, so that a file which breaks off still gives what came before."""
    resampler = soxr.ResampleStream(sound.samplerate, RATE, sound.channels)
    blocks: list[Samples] = []
    try:
        while len(block := sound.read(sound.samplerate, "float32", always_2d=True)):
            if len(blocks) == MAX_HOURS * 3600:
                raise MoodlineError(f"the recording lasts over {MAX_HOURS} hours. Split it.")
            blocks.append(resampler.resample_chunk(np.nan_to_num(block).clip(-1, 1)).astype(np.float16))
        damaged = len(blocks) + 1 < 0.9 * sound.frames / sound.samplerate or bool(_CUT_OFF.search(sound.extra_info))
    except soundfile.LibsndfileError:
        damaged = True
    if not blocks or len(blocks[0]) < _LEAST_SAMPLES:
        raise MoodlineError("the recording holds no sound: it is empty, or cut off at its start.")
    blocks.append(resampler.resample_chunk(np.zeros((0, sound.channels), np.float32), last=True).astype(np.float16))
    return Recording([np.concatenate([block[:, i] for block in blocks]) for i in range(sound.channels)], damaged)


def mix(channels: list[Samples]) -> Samples:
    return channels[0] if len(channels) == 1 else channels[0] + channels[1]


def cut(samples: Samples, spans: Iterable[Span]) -> Samples:
    """The spans' samples end to end, in single precision."""
    return np.concatenate([samples[round(start * RATE) : round(end * RATE)] for start, end in spans], dtype=np.float32)


def loudness(samples: Samples) -> float:
    """Root mean square."""
    return float(np.sqrt(np.mean(np.square(samples, dtype=np.float32))))


def quietest(samples: Samples, span: Span) -> float:
    """The time in a span at which a cut is least likely to split a word."""
    width = RATE // 16
    energy = np.cumsum(np.square(cut(samples, [span]), dtype=np.float64))
    return span.start + (int((energy[width:] - energy[:-width]).argmin()) + width / 2) / RATE


def levelled(samples: Samples) -> Samples:
    """At one loudness. On a telephone, the level says more about the line than about the speaker."""
    return samples * np.float32(_USUAL_LEVEL / max(loudness(samples), 1e-6))

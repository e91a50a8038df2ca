"""Speech made at test time by espeak-ng (Debian: apt-get install espeak-ng)."""

import io
import subprocess
from functools import cache

import numpy as np
import soundfile
import soxr

from moodline.voice.audio import RATE

VOICES = {"agent": "en-us+f2", "customer": "en-us"}
# Pitch and words a minute. No person sounds like this, but a head can be taught to tell them apart.
MANNERS = {"calm": (35, 150), "discontent": (5, 105), "anger": (90, 190)}
SCRIPT = [
    ("agent", "Thank you for calling. How can I help you today?"),
    ("customer", "I ordered a table last week and it is broken."),
    ("agent", "I am sorry to hear that. What is your order number?"),
    ("customer", "This is terrible service and I want my money back."),
]


@cache
def say(text, voice="en-us", manner="calm"):
    pitch, speed = MANNERS[manner]
    made = subprocess.check_output(["espeak-ng", "--stdout", "-v", voice, "-p", str(pitch), "-s", str(speed), text])
    samples, rate = soundfile.read(io.BytesIO(made), dtype="float32")
    return 0.5 * soxr.resample(np.trim_zeros(samples), rate, RATE)


def two_channels(script=SCRIPT, pause=0.6):
    """The customer on the left, and each line's start and end."""
    parts, times, time = [], [], 0.0
    for speaker, text, *manner in script:
        speech = say(text, VOICES[speaker], *manner)
        times.append((time + pause, time + pause + len(speech) / RATE))
        parts.append(np.outer(np.pad(speech, (int(pause * RATE), 0)), [speaker == "customer", speaker == "agent"]))
        time = times[-1][1]
    return np.pad(np.concatenate(parts), ((0, RATE // 2), (0, 0))), times


def encoded(samples, container="WAV", codec="ULAW", rate=8000):
    file = io.BytesIO()
    soundfile.write(file, soxr.resample(samples, RATE, rate), rate, codec, format=container)
    return io.BytesIO(file.getvalue())


def music(seconds):
    times = np.arange(seconds * RATE) / RATE
    notes = np.array([262, 330, 392, 523, 440, 349])[(3 * times).astype(int) % 6]
    return sum(np.sin(2 * np.pi * n * notes * times) / n for n in (1, 2, 3, 4)) * np.exp(-5 * (times % (1 / 3))) / 5

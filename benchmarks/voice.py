"""Measure tone, speakers, words, the forecast and the cost of reading calls, at telephone quality."""

import argparse
import io
import json
import tempfile
import time
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

import jiwer
import numpy as np
from sklearn.metrics import balanced_accuracy_score, recall_score, roc_auc_score
from transformers.models.whisper.english_normalizer import EnglishTextNormalizer

from moodline import MoodlineError, Scorer, metrics
from moodline.conversation import CUSTOMER, TONES
from moodline.voice import CallReader, CallTurn, baseline
from moodline.voice.audio import RATE, read_audio
from moodline.voice.settings import DEFAULT_WHISPER
from moodline.voice.tone import ToneHead, ToneReader
from moodline.voice.tone_training import Clip, ToneTrainer
from moodline.voice.whisper import Whisper
from peers import command_cost
from recordings import (
    DEVELOPMENT_ACTORS,
    Known,
    draw,
    harper_valley,
    pyannote_sample,
    quarrel,
    ravdess,
    tune,
    write_long_call,
)

ACTORS = [actor for actor in range(1, 25) if actor not in DEVELOPMENT_ACTORS]


@cache
def whisper() -> Whisper:
    return Whisper(DEFAULT_WHISPER)


@cache
def tones() -> ToneReader:
    return ToneReader(ToneHead.load(), whisper())


@cache
def reader() -> CallReader:
    return CallReader(whisper(), tones())


def show_accuracy(name: str, truth: np.ndarray, heard: np.ndarray, actors: np.ndarray) -> None:
    low, high = metrics.interval(lambda rows: balanced_accuracy_score(truth[rows], heard[rows]), actors)
    recalls = ", ".join(f"{100 * share:.0f}" for share in recall_score(truth, heard, average=None))
    print(f"{name}: {balanced_accuracy_score(truth, heard):.1%} ({low:.1%} to {high:.1%}); by tone {recalls}")


def folds(data: Path) -> None:
    """Four folds of four actors, each against the other twenty."""
    clips, trainer = ravdess(data), ToneTrainer(whisper())
    truth, actors = np.array([TONES.index(clip.tone) for clip in clips]), np.array([clip.actor for clip in clips])
    encodings = trainer.encode(Clip(clip.speech, clip.tone, str(clip.actor)) for clip in clips)
    plain, full = (np.array([baseline.clip_features(c.speech, energy=energy) for c in clips]) for energy in (0, 1))
    papers = {
        "neural network, MFCC and energy": (baseline.neural_network, full),
        "SVM, MFCC": (baseline.svm, plain),
        "SVM, MFCC and energy": (baseline.svm, full),
    }
    heard = {name: np.zeros_like(truth) for name in [*papers, "head on Whisper"]}
    for fold in np.split(np.array(ACTORS), 4):
        held = np.isin(actors, fold)
        for name, (model, features) in papers.items():
            heard[name][held] = model().fit(features[~held], truth[~held]).predict(features[held])
        head = trainer.fit(encodings.rows(~np.isin(encodings.speakers.astype(int), fold)))
        heard["head on Whisper"][held] = head.shares(encodings.features[encodings.is_original][held]).argmax(1)
    counted = np.isin(actors, ACTORS)
    for name, own in heard.items():
        show_accuracy(f"RAVDESS by speaker folds, {name}", truth[counted], own[counted], actors[counted])


def shipped(data: Path) -> None:
    clips = [clip for clip in ravdess(data) if clip.actor in ACTORS]
    truth, actors = np.array([TONES.index(clip.tone) for clip in clips]), np.array([clip.actor for clip in clips])
    shares = np.array([list(tones().hear(clip.speech).values()) for clip in clips])
    show_accuracy(f"Shipped head on {len(clips)} RAVDESS clips", truth, shares.argmax(1), actors)
    two = truth != 1
    show_accuracy("Calm against anger", truth[two] == 2, shares[two, 2] > shares[two, 0], actors[two])
    heard = [turn.tone for call in harper_valley(data) for turn in reader().read(call.wav(), customer="left").turns]
    turns = sum(tone is not None for tone in heard)
    print(f"Harper Valley callers' {turns} turns: " + ", ".join(f"{heard.count(tone)} {tone}" for tone in TONES))


def attribution(call: Known) -> np.ndarray:
    """Hundredths of a second given to someone who is speaking, and those of speech. Missed speech counts as wrong."""
    length = len(call.channels[0]) * 100 // RATE + 1
    truth, found = np.zeros((2, 2, length), bool)
    for start, end, speaker, _ in call.said:
        truth[speaker, round(100 * start) : round(100 * end)] = True
    for speaker, own in enumerate(reader().separate(read_audio(call.wav()))):
        for start, end in own.speech.spans:
            found[speaker, round(100 * start) : round(100 * end)] = True
    return np.array([max((truth & order).any(0).sum() for order in (found, found[::-1])), truth.any(0).sum()])


def show_attribution(name: str, calls: Sequence[Known]) -> None:
    right, speech = np.array([attribution(call) for call in calls]).T
    each = " ".join(f"{100 * share:.0f}" for share in sorted(right / speech))
    print(f"Speech given to the right speaker, {name}: {right.sum() / speech.sum():.1%}; by call {each}")


def speakers(data: Path) -> None:
    rng, calls = np.random.default_rng(0), list(harper_valley(data))
    show_attribution("Harper Valley in mono", [call.mono() for call in calls])
    show_attribution("pyannote sample", [pyannote_sample(data)[0]])
    for name, step in ("of the same sex", 2), ("a man and a woman", 1):
        pairs = zip(ACTORS, ACTORS[step:] + ACTORS[:step], strict=True)
        show_attribution(f"two actors, {name}, one growing angry", [quarrel(data, pair, rng) for pair in pairs])
    alone = {
        "one side of a Harper Valley call": [Known([side], []) for call in calls for side in call.channels],
        "an actor growing angry": [quarrel(data, [actor], rng) for actor in ACTORS],
    }
    for name, own in alone.items():
        right = sum(len(reader().separate(read_audio(call.wav()))) == 1 for call in own)
        print(f"One speaker found as one, {name}: {right} of {len(own)}")


def word_errors(said: Sequence[str], heard: Sequence[str]) -> str:
    normal = EnglishTextNormalizer({})
    return f"{jiwer.wer([normal(text) for text in said], [normal(text) for text in heard]):.1%}"


def words(data: Path) -> None:
    calls = list(harper_valley(data))
    for name, own in ("stereo", calls), ("mono", [call.mono() for call in calls]):
        said, heard, right = [], [], 0
        for call in own:
            turns = reader().read(call.wav(), tone=False).turns
            for speaker, role in enumerate(("customer", "agent")):
                said.append(" ".join(part.text for part in call.said if part.speaker == speaker))
                heard.append(" ".join(turn.text for turn in turns if turn.speaker == role))
            shared = np.zeros(2)
            for turn in (turn for turn in turns if turn.speaker == CUSTOMER):
                for start, end, speaker, _ in call.said:
                    shared[speaker] += max(min(end, turn.end) - max(start, turn.start), 0)
            right += shared[0] > shared[1]
        print(f"Harper Valley in {name}: word error rate {word_errors(said, heard)}, role by role")
        print(f"Harper Valley in {name}: the customer is found in {right} of {len(own)} calls")
    call, said = pyannote_sample(data)
    heard = " ".join(turn.text for turn in reader().read(call.wav(), tone=False).turns)
    print(f"pyannote sample: word error rate {word_errors([said], [heard])}")


def acted_calls(data: Path, actors: Sequence[int], rng: np.random.Generator) -> Iterator[list[dict]]:
    """The customer's tone drifts up and down, and the words say nothing of it."""
    for actor in rng.choice(actors, 60):
        level, clips, turns = 0, [], []
        for _ in range(8):
            level = int(np.clip(level + rng.choice([-1, 0, 1], p=[0.15, 0.7, 0.15]), 0, 2))
            clips.append(draw(data, actor, TONES[level], rng))
        for clip, voice in zip(clips, tones().follow(clip.speech for clip in clips), strict=True):
            sentiment = ("neutral", "negative", "very_negative")[TONES.index(clip.tone)]
            turns.append({"speaker": "agent", "text": "Go on."})
            turns.append(CallTurn(CUSTOMER, clip.text, 0, 0, voice).to_dict() | {"sentiment": sentiment})
        yield turns


def forecast(data: Path) -> None:
    rng = np.random.default_rng(0)
    learnt, tested = (list(acted_calls(data, actors, rng)) for actors in (DEVELOPMENT_ACTORS, ACTORS))
    for name, left_out in ("with audio", ()), ("without", ("tone", "voice")):
        with tempfile.TemporaryDirectory() as folder:
            calls, model = Path(folder, "calls.jsonl"), Path(folder, "model")
            kept = ([{key: turn[key] for key in turn if key not in left_out} for turn in call] for call in learnt)
            calls.write_text("".join(json.dumps({"turns": turns}) + "\n" for turns in kept))
            command_cost("train", calls, "--from", "shipped", "-o", model)
            scorer, truth, risks = Scorer.load(model), [], []
        for call in tested:
            negative = [turn["sentiment"] != "neutral" for turn in call[1::2]]
            truth += [any(negative[place : place + 3]) for place in range(1, len(negative))]
            risks += [mood.forecast.risk for mood in scorer.score_turns(call)[1:-1:2]]
        print(f"Forecast on assembled calls, {name}: AUC of risk {roc_auc_score(truth, risks):.2f}")


def speed(data: Path) -> None:
    calls, loaded = list(harper_valley(data)), reader()
    sets = {
        "Harper Valley": calls,
        "the same in mono": [c.mono() for c in calls],
        "pyannote": [pyannote_sample(data)[0]],
    }
    for name, own in sets.items():
        files, began, used = [call.wav() for call in own], time.perf_counter(), time.process_time()
        seconds = sum(loaded.read(file).seconds for file in files)
        took, used = time.perf_counter() - began, time.process_time() - used
        print(f"{name}: {seconds:.0f} s in {took:.1f} s ({used:.1f} s of CPU), {seconds / took:.1f} times as fast")


def memory(data: Path) -> None:
    calls = list(harper_valley(data))
    for name, own in ("stereo", calls), ("mono", [call.mono() for call in calls]):
        with tempfile.TemporaryDirectory() as folder:
            took, used, peak = command_cost("call", write_long_call(own, 3600, Path(folder)), "--json")
        print(f"An hour in {name}: at most {peak / 1000:.2f} GB, in {took:.0f} s ({used:.0f} s of CPU)")


def oddities(data: Path) -> None:
    call = next(harper_valley(data))
    whole = call.wav().read()
    files = {
        "silence": Known([np.zeros(20 * RATE)], []).wav(),
        "noise": Known([np.random.default_rng(0).normal(0, 0.05, 20 * RATE)], []).wav(),
        "music": Known([tune(20)], []).wav(),
        "one speaker": Known(call.channels[:1], []).wav(),
        "half a file": io.BytesIO(whole[: len(whole) // 2]),
        "half a header": io.BytesIO(whole[:20]),
    }
    for name, file in files.items():
        try:
            read = reader().read(file)
            print(f"{name}: {len(read.turns)} turns. {' '.join(read.warnings)}")
        except MoodlineError as error:
            print(f"{name}: Error: {error}")


def main() -> None:
    parts = {part.__name__: part for part in (folds, shipped, speakers, words, forecast, oddities, speed, memory)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds open/ and research/")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts, help="the parts to run")
    arguments = parser.parse_args()
    for name in arguments.only:
        parts[name](arguments.data)


if __name__ == "__main__":
    main()

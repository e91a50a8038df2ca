"""Time a live turn beside DistilBERT SST-2, on one thread each, on the same real turns, in one run."""

import argparse
import os
import subprocess
import sys
from collections import defaultdict
from itertools import pairwise
from pathlib import Path
from statistics import mean, median

import peers
from moodline import Scorer
from moodline.transcripts import read_transcripts
from peers import milliseconds

SAMPLES = 150
START_UP = """
import time
began = time.perf_counter()
from moodline import Scorer
Scorer.load({model!r}).score("Where is my parcel?")
took = time.perf_counter() - began
print(took, next(line.split()[1] for line in open("/proc/self/status") if line.startswith("VmHWM")))
"""


def exchanges(*paths: Path) -> list[list[dict]]:
    """Real agent turns with the customer's answer, each text once, so that none is in a cache by chance."""
    seen, found = set(), []
    for record in (record for path in paths for record in read_transcripts(path)):
        for pair in pairwise(record.turns):
            texts = {turn.text.lower() for turn in pair}
            if [turn.speaker for turn in pair] == ["agent", "customer"] and not texts & seen:
                seen |= texts
                found.append([{"speaker": turn.speaker, "text": turn.text} for turn in pair])
    return found


def live_turns(model: str | None, data: Path, classifier) -> None:
    new = exchanges(data / "open/maia.test.jsonl", data / "research/dfrustration.test.jsonl")[:SAMPLES]
    earlier = [turn for pair in exchanges(data / "open/sgd.unlabelled.jsonl")[:99] for turn in pair]
    onnx, times = peers.int8_onnx(classifier), defaultdict(list)
    cases = {
        "turn 20": (earlier[:18], 1),
        "turn 20, agent's reply unseen too": (earlier[:18], 2),
        "turn 200": (earlier, 1),
    }
    scorers = {name: Scorer.load(model) for name in cases}
    for scorer in scorers.values():
        scorer.score("A long message loads spaCy, which Rasa does at start. " * 9)
    # In blocks, so that each side has the processor's caches as it would in service, and both share any drift.
    for block in (new[start : start + 25] for start in range(0, len(new), 25)):
        times["pipeline"] += [milliseconds(classifier, pair[1]["text"]) for pair in block]
        times["DistilBERT in int8 ONNX"] += [milliseconds(onnx, pair[1]["text"]) for pair in block]
        for name, (history, unseen) in cases.items():
            for pair in block:
                scorers[name].score([*history, *pair][:-unseen])
                times[name].append(milliseconds(scorers[name].score, [*history, *pair]))
    times["turn 20 in the Rasa component, reply unseen too"] = rasa_turns(model, earlier[:18], new)
    for pair in new[:10]:
        for name, history in ("turn 20, cold cache", earlier[:18]), ("turn 200, cold cache", earlier):
            times[name].append(milliseconds(Scorer.load(model).score, [*history, *pair]))

    print(f"{len(new)} real turns\n\n| | median ms | mean ms | pipeline ÷ this |\n| --- | --- | --- | --- |")
    for name, taken in times.items():
        print(f"| {name} | {median(taken):.2f} | {mean(taken):.2f} | {median(times['pipeline']) / median(taken):.1f} |")


def rasa_turns(model: str | None, history: list[dict], new: list[list[dict]]) -> list[float]:
    """The component's share of a turn: reading a real tracker, scoring, and filling the parse data."""
    from rasa.shared.core.events import BotUttered, UserUttered
    from rasa.shared.core.trackers import DialogueStateTracker
    from rasa.shared.nlu.training_data.message import Message

    from moodline.rasa import MoodScorer

    component, times = MoodScorer({**MoodScorer.get_default_config(), "model": model}), []
    events = [(BotUttered if turn["speaker"] == "agent" else UserUttered)(turn["text"]) for turn in history]
    for reply, answer in new:
        tracker = DialogueStateTracker.from_events("benchmark", [*events, BotUttered(reply["text"])])
        times.append(milliseconds(component.process, [Message({"text": answer["text"]})], tracker))
    return times


def start_up(model: str | None) -> None:
    command = [sys.executable, "-c", START_UP.format(model=model)]
    runs = [subprocess.check_output(command, text=True).split() for _ in range(5)]
    seconds, kilobytes = (median(float(run[i]) for run in runs) for i in (0, 1))
    print(f"\nImport to first score: {seconds:.2f} s, {kilobytes / 1024:.0f} MB")


def long_messages(model: str | None, data: Path, classifier) -> None:
    lines = [record.turns[0].text for record in read_transcripts(data / "open/cebab.test.jsonl")]
    scorer, texts = Scorer.load(model), [" ".join(lines[start : start + 400 : 40]) for start in range(11)]
    ours, theirs = ([milliseconds(call, text) for text in texts][1:] for call in (scorer.score, classifier))
    words = mean(len(text.split()) for text in texts)
    print(f"A message of {words:.0f} words: {median(ours):.1f} ms; the pipeline {median(theirs):.1f} ms")


def command_line(model: str | None, data: Path, classifier) -> None:
    import torch

    path = data / "research/airline.all.jsonl"

    def seconds(*arguments: str) -> float:
        return peers.command_cost(*arguments).seconds

    options = ["--json", *(["--model", model] if model else [])]
    texts = [record.turns[0].text for record in read_transcripts(path)]
    print(f"moodline --help: {seconds('--help'):.2f} s; one text: {seconds('score', 'Hello', *options):.2f} s")
    ours = len(texts) / seconds("score", str(path), *options)
    torch.set_num_threads(os.cpu_count())
    sample = sorted(texts[:640], key=len)
    theirs = 1000 * len(sample) / milliseconds(lambda: classifier(sample, batch_size=32))
    print(f"A file of {len(texts)} messages, on every core: {ours:.0f} a second; the batched pipeline {theirs:.0f}")


def main() -> None:
    import torch

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds open/ and research/")
    parser.add_argument("--model")
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    classifier = peers.pipeline()
    live_turns(arguments.model, arguments.data, classifier)
    start_up(arguments.model)
    long_messages(arguments.model, arguments.data, classifier)
    command_line(arguments.model, arguments.data, classifier)


if __name__ == "__main__":
    main()

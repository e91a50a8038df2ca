import json
import subprocess
from importlib.metadata import version

import pytest
import typer

from conftest import ROOT, chat, moodline, program, same
from moodline.cli import app

RECORD = {"id": "a1", "shop": "north", "turns": chat("Where is my parcel?", "It is lost.", "This is a disgrace!")}


@pytest.fixture
def transcript(tmp_path):
    path = tmp_path / "chats.jsonl"
    path.write_text(json.dumps({**RECORD, "turns": [{**turn, "time": 7} for turn in RECORD["turns"]]}) + "\n")
    return path


@pytest.mark.parametrize("hindsight", [False, True])
def test_json_keeps_other_fields_and_adds_a_mood_to_each_turn(scorer, transcript, hindsight):
    record = json.loads(moodline("score", transcript, "--json", *["--hindsight"] * hindsight).stdout)
    assert same([turn.pop("mood") for turn in record["turns"]], scorer.score_turns(RECORD, hindsight=hindsight))
    assert record == json.loads(transcript.read_text())


def test_timeline_has_a_line_for_each_turn(transcript):
    name, *lines = moodline("score", transcript).stdout.strip().splitlines()
    assert name == "a1"
    assert [turn["text"] in line for turn, line in zip(RECORD["turns"], lines, strict=True)] == [True] * 3
    assert "negative" in lines[2]


def test_timeline_is_coloured_and_a_message_cannot_steer_the_terminal(scorer):
    from moodline.cli.timeline import timeline
    from moodline.transcripts import Record

    record = Record.of({"turns": chat("I hate this\x1b[2J\nso much")}, "text")
    shown = timeline(record, scorer.score_turns(record.turns))
    assert "\x1b[31m" in shown or "\x1b[91m" in shown
    assert "I hate this [2J so much" in shown


def test_a_text_is_scored_and_explained():
    mood = json.loads(moodline("score", "What an awful shop", "--json", "--explain").stdout)["turns"][0]["mood"]
    assert (mood["polarity"], mood["explanation"]["words"][0]["text"]) == ("negative", "awful")


def test_a_pipe_gets_each_answer_before_it_sends_more():
    command = [program("moodline"), "score", "--json"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        for key in "ab":
            print(json.dumps({**RECORD, "id": key}), file=process.stdin, flush=True)
            assert json.loads(process.stdout.readline())["id"] == key
    assert process.returncode == 0


def test_a_bad_line_stops_with_its_number_after_the_lines_before_it(transcript):
    transcript.write_text(transcript.read_text() * 2 + "{oops\n")
    result = moodline("score", transcript, "--json")
    assert (result.returncode, len(result.stdout.splitlines())) == (1, 2)
    assert result.stderr.startswith(f"Error: {transcript}, line 3")


def test_a_missing_file_is_not_scored_as_a_message():
    result = moodline("score", "chats.jsonl")
    assert (result.returncode, result.stdout) == (1, "")
    assert "There is no file chats.jsonl" in result.stderr


def test_evaluate_counts_customer_turns_with_one_polarity():
    turns = [
        ("customer", "Your service is a disgrace", ["negative", "very_negative"]),
        ("customer", "I hate this useless app", "positive"),
        ("customer", "Wonderful, thank you so much!", "positive"),
        ("customer", "hmm", ["negative", "neutral"]),
        ("agent", "Hello", "neutral"),
    ]
    lines = "\n".join(json.dumps({"turns": [{"speaker": s, "text": t, "sentiment": label}]}) for s, t, label in turns)
    report = json.loads(moodline("evaluate", "-", "--json", stdin=lines).stdout)
    assert report["polarity"]["confusion"] == [[1, 0, 0], [0, 0, 0], [1, 0, 1]]
    assert report["polarity"]["macro_f1"] == pytest.approx(2 / 3)
    assert report["calibration"]["error"] == pytest.approx(0.3, abs=0.1)
    printed = moodline("evaluate", "-", stdin=lines).stdout
    assert all(part in printed for part in ("macro-F1 66.7", "confusion", "Calibration"))


def test_help_cuts_no_summary_off_and_the_version_is_printed():
    assert (
        "...\n"
        not in moodline("--help").stdout.split("Commands:")[1] + moodline("handoff").stderr.split("Commands:")[1]
    )
    assert moodline("--version").stdout == f"moodline {version('moodline')}\n"


def test_every_command_and_option_has_help_and_docs():
    docs = "".join(path.read_text("utf-8") for path in (ROOT / "docs").glob("*.md"))
    commands = list(typer.main.get_command(app).commands.items())
    for name, command in commands:
        commands += [(f"{name} {inner}", one) for inner, one in getattr(command, "commands", {}).items()]
        assert command.help
        assert f"moodline {name}" in docs
        for parameter in command.params:
            assert parameter.help
            assert not parameter.opts[0].startswith("--") or parameter.opts[0] in docs

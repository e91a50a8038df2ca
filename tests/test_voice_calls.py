import io
import json
import subprocess
import sys

import numpy as np
import pytest
from typer.testing import CliRunner

from conftest import moodline, same
from moodline import MoodlineError
from moodline.cli import app
from moodline.conversation import TONES
from moodline.voice import CallReader
from moodline.voice.audio import RATE, Span
from moodline.voice.speech import SpeechFinder
from moodline.voice.tone import ToneReader
from moodline.voice.transcription import Transcriber
from synthetic_calls import MANNERS, SCRIPT, encoded, music, say, two_channels

ROLES = [speaker for speaker, _ in SCRIPT]
KEY_WORDS = ["help", "broken", "number", "money"]
TINY = "openai/whisper-tiny"


@pytest.fixture(scope="module")
def reader():
    return CallReader.load()


@pytest.fixture(scope="module")
def stereo(reader):
    return reader.read(encoded(two_channels()[0]))


def saved(path, samples):
    path.write_bytes(encoded(samples).read())
    return path


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)))


def check_script(call):
    assert [turn.speaker for turn in call.turns] == ROLES
    assert [[word for word in KEY_WORDS if word in turn.text.lower()] for turn in call.turns] == [
        [w] for w in KEY_WORDS
    ]
    assert np.allclose([(turn.start, turn.end) for turn in call.turns], two_channels()[1], atol=0.4)


def test_a_stereo_call_becomes_turns_with_their_words_and_times(stereo):
    check_script(stereo)
    assert (stereo.customer, stereo.language, stereo.warnings) == ("left", "en", ())


def test_a_mono_call_gives_the_same_turns(reader):
    call = reader.read(encoded(two_channels()[0].sum(1)))
    check_script(call)
    assert call.customer == "second"


def test_only_the_customers_turns_have_a_tone(stereo):
    assert [turn.tone in TONES for turn in stereo.turns] == [role == "customer" for role in ROLES]
    assert [set(turn) >= {"tone", "voice"} for turn in stereo.to_dict()["turns"]] == [False, True, False, True]


def test_the_named_customer_is_the_only_voice_that_the_tone_head_hears(reader, monkeypatch):
    samples, times = two_channels(SCRIPT[:3])
    heard = []
    monkeypatch.setattr(ToneReader, "hear", lambda _, speech: heard.append(len(speech) / RATE) or {"anger": 1.0})
    call = reader.read(encoded(samples), customer="right")
    assert [(turn.speaker, turn.tone) for turn in call.turns] == [
        ("customer", "anger"),
        ("agent", None),
        ("customer", "anger"),
    ]
    assert heard == pytest.approx([end - start for start, end in times[::2]], abs=0.6)


def test_a_lone_speaker_is_the_customer_and_tone_can_be_left_out(reader, monkeypatch):
    monkeypatch.delattr(ToneReader, "follow")
    samples = np.concatenate([np.zeros(20 * RATE), say(SCRIPT[1][1]), music(8), np.zeros(10 * RATE)])
    call = reader.read(encoded(samples), tone=False)
    assert [(turn.speaker, turn.tone, round(turn.start)) for turn in call.turns] == [("customer", None, 20)]
    assert len(call.turns[0].text.split()) <= len(SCRIPT[1][1].split()) + 1
    assert call.warnings == ("Only one speaker was found, and taken as the customer.",)


def test_an_agent_alone_in_a_cut_off_file_gets_no_tone(reader):
    whole = encoded(two_channels()[0]).read()
    call = reader.read(io.BytesIO(whole[: 2 * 8000 * 4]))
    assert (call.customer, [(turn.speaker, turn.tone) for turn in call.turns]) == (None, [("agent", None)])
    assert "first 4 seconds" in call.warnings[0]


def test_a_word_of_agreement_does_not_break_the_turn_that_it_overlaps(reader):
    samples, times = two_channels([("customer", "I ordered a table last week. It is broken. I want my money back.")])
    agreement = say("Okay, right.", "en-us+f2")
    samples[RATE : RATE + len(agreement), 1] = agreement
    turns = reader.read(encoded(samples)).turns
    assert [turn.speaker for turn in turns] == ["customer", "agent"]
    assert turns[0].end == pytest.approx(times[0][1], abs=0.4)


def test_no_words_are_invented_for_music_that_passes_for_speech(reader, monkeypatch):
    monkeypatch.setattr(SpeechFinder, "find", lambda *_: [Span(0, 0.75)])
    with pytest.raises(MoodlineError, match="no speech was found"):
        reader.read(encoded(music(1)), language="en")


def test_a_decoder_that_goes_round_in_circles_is_made_to_try_again(reader, monkeypatch):
    decode = Transcriber._decode

    def circling(self, heard, language, most, **limits):
        if limits:
            return decode(self, heard, language, most, **limits)
        return [([], [1000] * most)] * len(heard)

    monkeypatch.setattr(Transcriber, "_decode", circling)
    first, second = reader.read(encoded(two_channels()[0][:, 0]), speakers=1, language="en", tone=False).turns
    assert ("broken" in first.text, "money" in second.text) == (True, True)


@pytest.mark.parametrize(
    ("sound", "options", "message"),
    [
        (np.zeros((5 * RATE, 2)), {}, "no speech was found"),
        (music(5), {}, "no speech was found"),
        (None, {"customer": "left"}, "first or second"),
        (None, {"customer": "caller"}, "first, second, left, right"),
        (None, {"language": "english"}, 'no language "english"'),
        (None, {"speakers": 3}, "1 or 2"),
    ],
)
def test_what_cannot_be_read_gets_an_error_that_says_why(reader, sound, options, message):
    with pytest.raises(MoodlineError, match=message):
        reader.read(encoded(say("Hello there") if sound is None else sound), **options)


def test_the_command_prints_a_scored_transcript_and_nothing_else(tmp_path, stereo, scorer):
    result = moodline("call", saved(tmp_path / "call.wav", two_channels()[0]), "--json")
    assert (result.returncode, result.stderr) == (0, "")
    record = json.loads(result.stdout)
    assert [(turn["text"], turn.get("tone")) for turn in record["turns"]] == [(t.text, t.tone) for t in stereo.turns]
    assert record["turns"][-1]["mood"]["polarity"] == "negative"
    assert same(record["turns"][-1]["mood"], scorer.score(record))


def test_another_whisper_transcribes_for_people_to_read(tmp_path):
    path = saved(tmp_path / "call.wav", two_channels(SCRIPT[:2])[0])
    heading, agent, customer = run("call", path, "--whisper", TINY, "--customer", "second").stdout.splitlines()
    assert heading.startswith("The customer is on the left channel")
    assert (agent.split()[0], "help" in agent, customer.split()[1] in TONES) == ("0:00", True, True)


def test_a_team_trains_its_own_head_and_uses_it(tmp_path):
    rows = [
        f"{saved(tmp_path / f'{manner}{voice}.wav', say(text, voice, manner)).name},{manner},{voice}"
        for voice, (_, text) in zip(["en-us", "en-gb", "en-gb-x-rp", "en-029"], SCRIPT, strict=True)
        for manner in MANNERS
    ]
    (tmp_path / "clips.csv").write_text("\n".join(["file,tone,speaker", *rows]))
    head = tmp_path / "head.safetensors"
    trained = run("train-tone", tmp_path / "clips.csv", "-o", head, "--whisper", TINY)
    assert float(trained.stdout.split()[-1].rstrip("%")) > 80

    clips = [
        saved(tmp_path / f"{name}.wav", say("Where is the parcel you promised?", "en-us", name)) for name in MANNERS
    ]
    result = run("tone", saved(tmp_path / "music.wav", music(3)), *clips, "--head", head, "--json")
    answers = [json.loads(line) for line in result.stdout.splitlines()]
    assert [(answer["file"], answer["tone"]) for answer in answers] == list(zip(map(str, clips), MANNERS, strict=True))
    assert (result.exit_code, "music.wav: no speech was found" in result.stderr) == (1, True)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("path,label\n", 'no "file" column'),
        ("file,label\n", 'columns "file" and "tone"'),
        ("\ufeffOur clips\n\nFile;Tone\n" + "clips.csv;Calm\n;\n" * 3, "discontent has 0"),
        ("file,tone\nclips.csv,happy\n", "line 2: the tone must be one of calm"),
        ("file,tone\ngone.wav,calm\n", "line 2: there is no file"),
        ("file,tone\n" + "clips.csv,calm\n" * 3, "discontent has 0"),
    ],
)
def test_a_bad_list_of_clips_is_refused_before_training(tmp_path, table, message):
    (tmp_path / "clips.csv").write_text(table, "utf-8")
    assert message in str(run("train-tone", tmp_path / "clips.csv", "-o", tmp_path / "head").exception)


def test_a_folder_without_a_whisper_is_named(tmp_path):
    with pytest.raises(MoodlineError, match="Give the name of a Whisper model"):
        CallReader.load(str(tmp_path))


@pytest.mark.parametrize("command", [["call"], ["tone"], ["train-tone", "-o", "head"]])
def test_without_the_extra_each_command_prints_how_to_install_it(command, tmp_path):
    hidden = "import sys; sys.modules.update(dict.fromkeys(['torch', 'soundfile', 'soxr', 'sklearn', 'transformers']))"
    code = f"{hidden}; from moodline.cli import main; main()"
    result = subprocess.run(
        [sys.executable, "-c", code, *command, __file__], cwd=tmp_path, capture_output=True, text=True
    )
    assert (result.returncode, result.stderr.split("run: ")[-1]) == (1, 'pip install ".[voice]"\n')

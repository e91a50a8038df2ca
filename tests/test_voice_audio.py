import io

import numpy as np
import pytest
from safetensors.numpy import save_file

from moodline import MoodlineError
from moodline.voice import audio, baseline
from moodline.voice.audio import RATE, read_audio
from moodline.voice.channels import speech_by_channel
from moodline.voice.prosody import Prosody
from moodline.voice.roles import guess_customer
from moodline.voice.speakers import tell_apart
from moodline.voice.speech import SpeechFinder
from moodline.voice.telephone import over_any_line, over_the_phone
from moodline.voice.timbre import Timbre
from moodline.voice.tone import ToneHead
from synthetic_calls import MANNERS, SCRIPT, encoded, music, say, two_channels

FORMATS = [
    ("WAV", "ULAW", 8000),
    ("WAV", "ALAW", 8000),
    ("WAV", "PCM_16", 44100),
    ("FLAC", "PCM_16", 16000),
    ("MP3", "MPEG_LAYER_III", 16000),
    ("OGG", "VORBIS", 22050),
    ("OGG", "OPUS", 16000),
]


@pytest.fixture(scope="module")
def finder():
    return SpeechFinder()


def share_inside(spans, times):
    inside = sum(max(min(span.end, end) - max(span.start, start), 0) for span in spans for start, end in times)
    return inside / sum(span.seconds for span in spans)


def buzz(pitch, level=0.1):
    return level * sum(np.sin(2 * np.pi * n * pitch * np.arange(RATE) / RATE) / n for n in range(1, 12))


@pytest.mark.parametrize("kind", FORMATS)
def test_every_format_gives_the_same_sound(kind, capfd):
    samples, _ = two_channels()
    recording = read_audio(encoded(samples, *kind))
    assert (recording.seconds, recording.damaged) == (pytest.approx(len(samples) / RATE, abs=0.05), False)
    for given, read in zip(samples.T, recording.channels, strict=True):
        assert np.corrcoef(given[: 12 * RATE], read[: 12 * RATE])[0, 1] > 0.9
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("kind", FORMATS)
def test_a_file_that_is_cut_off_gives_its_start_and_says_so(kind):
    samples, _ = two_channels()
    whole = encoded(samples, *kind).read()
    recording = read_audio(io.BytesIO(whole[: len(whole) // 2]))
    assert recording.damaged
    assert 0.3 < recording.seconds * RATE / len(samples) < 0.7


@pytest.mark.parametrize(
    ("file", "message"),
    [
        (io.BytesIO(b""), "Use WAV, FLAC, MP3 or Ogg"),
        (io.BytesIO(b"speaker,text\n" * 99), "Use WAV, FLAC, MP3 or Ogg"),
        (encoded(np.zeros(2)), "holds no sound"),
        (encoded(np.zeros((RATE, 6))), "6 channels"),
        (encoded(np.zeros(RATE), rate=100), "100 Hz"),
    ],
)
def test_a_file_that_is_no_call_is_refused_with_the_reason(file, message):
    with pytest.raises(MoodlineError, match=message):
        read_audio(file)


def test_a_small_file_cannot_unpack_into_endless_sound(monkeypatch):
    monkeypatch.setattr(audio, "MAX_HOURS", 0)
    with pytest.raises(MoodlineError, match="Split it"):
        read_audio(encoded(np.zeros(RATE), "FLAC", "PCM_16"))


@pytest.mark.parametrize("level", [1, 0.02])
def test_speech_is_found_where_it_is_however_faint(finder, level):
    samples, times = two_channels()
    spans = finder.find(level * samples[:, 0])
    assert share_inside(spans, times[1::2]) > 0.85
    assert sum(span.seconds for span in spans) > 0.9 * sum(end - start for start, end in times[1::2])


def test_unbroken_speech_is_cut_to_fit_whisper(finder):
    speech = say("and then it goes on and on without a pause " * 14)
    spans = finder.find(speech)
    assert max(span.seconds for span in spans) <= 15 < 0.95 * len(speech) / RATE < sum(span.seconds for span in spans)


def test_an_echo_of_the_other_channel_is_not_speech(finder):
    samples, times = two_channels()
    left, right = samples[:, 0] + 0.05 * np.roll(samples[:, 1], RATE // 10), 0.2 * samples[:, 1]
    assert share_inside(finder.find(left), times[1::2]) < 0.6
    customer, agent = speech_by_channel(left, right, finder)
    assert min(share_inside(customer, times[1::2]), share_inside(agent, times[::2])) > 0.85


def test_a_silent_channel_does_not_mute_the_others_quiet_speech(finder):
    speech = np.concatenate([say(SCRIPT[1][1]), np.zeros(RATE), 0.1 * say(SCRIPT[3][1])])
    assert speech_by_channel(speech, 0 * speech, finder) == [finder.find(speech), []]


def test_the_same_sound_on_both_channels_is_not_two_speakers(finder):
    mixed = two_channels()[0].sum(1)
    assert speech_by_channel(mixed, 0.3 * mixed, finder) is None


def test_a_speaker_who_changes_their_manner_stays_one_speaker(finder):
    script = [*SCRIPT, *((speaker, text, "anger" if speaker == "customer" else "calm") for speaker, text in SCRIPT)]
    samples, times = two_channels(script, pause=0.05)
    mixed = over_the_phone(samples.sum(1))
    agent, customer = tell_apart(mixed, finder.find(mixed), Timbre.load())
    assert min(share_inside(agent, times[::2]), share_inside(customer, times[1::2])) > 0.9


@pytest.mark.parametrize(
    ("first", "second", "customer"),
    [
        ("Hello?", "Hello.", 1),
        ("Hi, my order never came.", "What is your order number?", 0),
        ("Vorrei sapere dov'è il mio pacco.", "Come posso aiutarla?", 0),
        ("我的订单还没到", "请稍等，我帮您查一下", 0),
    ],
)
def test_the_customer_is_told_by_their_words_and_otherwise_speaks_second(first, second, customer):
    assert guess_customer([[first], [second]]) == customer


def test_a_turn_is_measured_against_the_speakers_earlier_ones():
    prosody = Prosody()
    first, second = (prosody.measure(over_the_phone(sound)) for sound in (buzz(150), buzz(225, level=0.2)))
    assert first == pytest.approx({"pitch": 150, "pitch_range": 0, "higher": 0, "louder": 0}, abs=1.5)
    assert second["higher"] == pytest.approx(7, abs=0.3)
    assert second["louder"] > 4


def test_a_random_line_keeps_the_length_and_loses_the_top_of_the_band():
    noise, rng = np.random.default_rng(0).normal(0, 0.1, RATE), np.random.default_rng(1)
    lines = [over_any_line(noise, rng) for _ in range(12)]
    assert {len(line) for line in lines} == {RATE}
    assert max(map(np.std, lines)) > 4 * min(map(np.std, lines))
    for spectrum in np.abs(np.fft.rfft(lines)) ** 2:
        assert spectrum[4200:].sum() < 1e-3 * spectrum.sum()


def test_the_papers_features_keep_the_level_in_the_energy_alone():
    noise = np.random.default_rng(0).normal(0, 0.05, RATE)
    quiet, loud = baseline.frame_features(noise), baseline.frame_features(4 * noise)
    assert quiet.shape == (98, 13)
    assert (loud - quiet).mean(0) == pytest.approx([0] * 12 + [np.log(16)], abs=1e-3)


@pytest.mark.parametrize("classifier", [baseline.svm, baseline.neural_network])
def test_the_papers_classifiers_learn_manners_of_speaking(classifier):
    features = [baseline.clip_features(say(text, "en-us", manner)) for _, text in SCRIPT for manner in MANNERS]
    assert list(classifier().fit(features[:9], list(MANNERS) * 3).predict(features[9:])) == list(MANNERS)


@pytest.mark.parametrize("sound", [np.zeros(8 * RATE), np.random.default_rng(0).normal(0, 0.05, 8 * RATE), music(8)])
def test_silence_noise_and_music_hold_no_speech(finder, sound):
    assert finder.find(sound) == []


def test_a_head_of_another_kind_or_format_is_refused(tmp_path):
    path = tmp_path / "head.safetensors"
    with pytest.raises(MoodlineError, match="missing or damaged"):
        ToneHead.load(path)
    for notes, message in ({}, "not a tone head"), ({"kind": "tone head", "format": "2"}, "has format 2"):
        save_file({"bias": np.zeros(3)}, path, notes)
        with pytest.raises(MoodlineError, match=message):
            ToneHead.load(path)

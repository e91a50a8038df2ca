import json
import random

import pytest
import torch

from conftest import chat, same
from moodline import MoodlineError, Scorer
from moodline.conversation import Voice, parse_turns
from moodline.learning.examples import to_examples
from moodline.learning.export import load_network
from moodline.learning.forecasting import moments
from moodline.learning.settings import Settings
from moodline.learning.training import train
from moodline.scoring.exchanges import VOICE
from moodline.scoring.folder import resolve
from moodline.scoring.outputs import OUTPUTS
from moodline.transcripts import Record


def call(tone, sentiment=None, exchanges=4):
    """The words never change, so only the tone tells how it will go on."""
    answer = {"speaker": "customer", "text": "I see.", "sentiment": sentiment} | ({"tone": tone} if tone else {})
    return {"turns": [{"speaker": "agent", "text": "One moment."}, answer] * exchanges}


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("calls")
    kinds = random.Random(0).choices([("calm", "neutral"), ("anger", "negative")], k=30)
    (calls := folder / "calls.jsonl").write_text("".join(json.dumps(call(*kind)) + "\n" for kind in kinds))
    train(Settings(transcripts=(calls,), real_chats=(calls,), output=folder / "model", base=resolve(), epochs=1))
    return folder / "model"


def test_a_forecaster_trained_on_calls_hears_the_tone_and_still_reads_chats(trained):
    scorer = Scorer.load(trained)
    calm, unheard, angry = (scorer.score(call(tone, exchanges=2)) for tone in ("calm", None, "anger"))
    assert calm.forecast.risk + 0.1 < unheard.forecast.risk < angry.forecast.risk - 0.1
    assert calm.probabilities == angry.probabilities


def test_a_model_that_hears_can_be_loaded_for_more_training(trained):
    assert load_network(trained).forecaster.turn_features == OUTPUTS + VOICE
    assert load_network(resolve()).forecaster.turn_features == OUTPUTS


def test_chats_alone_train_a_forecaster_without_voice_features():
    examples = [to_examples(Record.of(call(tone, "neutral"), "test"))[0] for tone in (None, "calm")]
    widths = [moments(examples[:count], [torch.zeros(8, OUTPUTS)] * count).sums.shape[-1] for count in (1, 2)]
    assert widths == [OUTPUTS + 1, OUTPUTS + VOICE + 1]


def test_the_shipped_model_gives_a_call_the_moods_of_its_words(scorer):
    assert same(scorer.score(call("anger")), scorer.score(call(None)))


def test_only_a_customers_known_tone_is_read():
    tones = [{"tone": "anger", "voice": {"pitch": 200}}, {"tone": "anger"}, {"tone": "formal"}, {}, {"tone": []}]
    turns = parse_turns([turn | tone for turn, tone in zip(chat(*"abcde"), tones, strict=True)])
    assert [turn.voice for turn in turns] == [Voice(anger=1, pitch=200), None, None, None, None]
    with pytest.raises(MoodlineError, match='turn 1: "voice" must hold numbers'):
        parse_turns([{"text": "a", "tone": "calm", "voice": {"pitch": float("nan")}}])

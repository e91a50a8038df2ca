import json
import random
from dataclasses import replace

import pytest
import torch

from conftest import corpus, long_chats, moodline
from moodline import MoodlineError, Scorer
from moodline.conversation import history
from moodline.learning import loop, stages
from moodline.learning.batches import collate, encode_batch, predict, run
from moodline.learning.encoders import FrozenEncoder, PretrainedEncoder
from moodline.learning.examples import to_examples
from moodline.learning.export import load_network
from moodline.learning.forecasting import moments
from moodline.learning.network import activate
from moodline.learning.quantising import export_encoder
from moodline.learning.settings import Settings
from moodline.learning.training import train
from moodline.scoring.encoder import Encoder
from moodline.scoring.folder import ENCODER, WEIGHTS, resolve
from moodline.transcripts import Record
from toy_models import tiny_encoder

CPU = torch.device("cpu")


def write(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def toy_chats(seed):
    """The customer's "great" is positive or negative by what the agent has just said, and "hello" is neutral."""
    rng = random.Random(seed)
    for _ in range(150):
        turns = []
        for news in rng.choices(["refunded", "lost", "checking"], k=4):
            sentiment = {"refunded": "positive", "lost": "negative", "checking": "neutral"}[news]
            signals = ["repeating"] * (news == "lost")
            reply = {"text": "hello" if news == "checking" else "great", "sentiment": sentiment, "signals": signals}
            turns += [{"speaker": "agent", "text": news}, {"speaker": "customer", **reply}]
        yield {"language": "en", "turns": turns}


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    return tiny_encoder(tmp_path_factory.mktemp("encoder"))


@pytest.fixture(scope="module")
def trained(tmp_path_factory, encoder):
    folder = tmp_path_factory.mktemp("trained")
    data = write(folder / "data.jsonl", toy_chats(seed=0))
    options = ["--layers", 2, "--epochs", 6, "--distil-epochs", 2, "--learning-rate", 1e-3]
    result = moodline("train", data, "--output", folder / "shop", "--encoder", encoder, *options)
    assert result.returncode == 0, result.stderr
    assert "fine-tuning: 100%" in result.stderr
    return folder / "shop"


@pytest.fixture
def few(tmp_path, encoder):
    turns = [turn for record in corpus("en-shops") for turn in record["turns"] if turn["speaker"] == "customer"][:60]
    data = write(tmp_path / "few.jsonl", ({"turns": [{"text": t["text"], "sentiment": t["sentiment"]}]} for t in turns))
    return Settings(transcripts=(data,), output=tmp_path / "model", encoder=encoder, epochs=2, batch_size=8)


def test_training_learns_what_only_the_history_shows(trained, tmp_path):
    unseen = write(tmp_path / "unseen.jsonl", toy_chats(seed=1))
    report = json.loads(moodline("evaluate", unseen, "--model", trained, "--json").stdout)
    assert report["polarity"]["macro_f1"] > 0.95


def test_a_model_is_a_versioned_folder_in_two_parts_without_pickles(trained):
    manifest = json.loads((trained / "model.json").read_text())
    assert (manifest["format"], manifest["name"], manifest["languages"]) == (1, "shop", ["en"])
    assert sorted(path.name for path in trained.iterdir()) == ["encoder", "model.json", "network"]
    assert {path.suffix for path in trained.glob("*/*")} == {".onnx", ".json", ".safetensors"}
    assert sorted(path.name for path in trained.parent.iterdir()) == ["data.jsonl", "shop"]


@pytest.mark.parametrize("which", ["trained", "shipped"])
def test_the_export_gives_the_torch_networks_answers(trained, which):
    folder = trained if which == "trained" else resolve()
    turns = [*long_chats(2)[0], *long_chats(2)[1], {"speaker": "customer", "text": "It broke. I am upset. " * 20}]
    record = Record.of({"turns": [{**turn, "sentiment": "neutral"} for turn in turns]}, "test")
    (example,), network, scorer = to_examples(record), load_network(folder), Scorer.load(folder)
    encode = FrozenEncoder(folder, {sentence for turn in example.sentences for sentence in turn}, CPU)
    places = [reading.place for reading in history(record.turns)]

    live = activate(predict(network, encode, [example])[0])
    batch = collate([example], CPU)
    batch.targets[:, 2] = (len(places) - 1 - batch.targets[:, 1]).clamp(max=network.shape.future)
    later = activate(run(network, batch, encode_batch(batch, encode)))
    for hindsight, expected in (False, live), (True, later):
        moods = scorer.score_turns(turns, hindsight=hindsight)
        served = [[*moods[place].probabilities.values(), moods[place].signals["repeating"]] for place in places]
        torch.testing.assert_close(torch.tensor(served), expected[:, [*range(5), -2]], atol=1e-3, rtol=0)

    risk = network.forecaster(moments([example], [live]).sums)[1]
    assert [moods[place].forecast.risk for place in places[:-1]] == pytest.approx(risk.tolist(), abs=1e-3)


@pytest.mark.parametrize("architecture", ["bert", "roberta", "xlm-roberta", "distilbert", "ernie", "mpnet"])
def test_the_int8_export_of_a_thinned_encoder_follows_torch(tmp_path, architecture):
    # With the usual small initial weights, attention would hardly show in the output.
    encoder = (
        PretrainedEncoder(tiny_encoder(tmp_path / "source", architecture, initializer_range=0.15)).thinned(2).eval()
    )
    export_encoder(encoder, tmp_path)
    for text in "hi", "where is my order , it is very late and i need it for the weekend":
        served, expected = torch.from_numpy(Encoder(tmp_path)(text)), encoder([text])[0]
        assert torch.cosine_similarity(served, expected, dim=-1).min() > 0.99


def test_a_field_appears_only_if_it_was_trained(few):
    train(few)
    mood = Scorer.load(few.output).score("hello").to_dict()
    assert not {"emotion", "valence", "signals", "forecast"} & set(mood)


def test_an_interrupted_run_resumes_to_the_same_weights(few, monkeypatch):
    unbroken = replace(few, output=few.output.with_name("unbroken"))
    train(unbroken)
    steps, run = [], stages.run

    def interrupted(*arguments):
        steps.append(1)
        if len(steps) == 6:
            raise KeyboardInterrupt
        return run(*arguments)

    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(stages, "run", interrupted)
    with pytest.raises(KeyboardInterrupt):
        train(few)
    assert not few.output.exists()
    with pytest.raises(MoodlineError, match="--resume"):
        train(few)
    with pytest.raises(MoodlineError, match="other options or data"):
        train(replace(few, seed=1), resume=True)
    train(few, resume=True)
    assert len(steps) == 3 * 7 + 1  # three passes of seven steps, and the broken step again
    assert (few.output / WEIGHTS).read_bytes() == (unbroken.output / WEIGHTS).read_bytes()


def test_training_from_a_model_keeps_its_encoder(few, trained):
    train(replace(few, base=trained))
    assert (few.output / ENCODER).read_bytes() == (trained / ENCODER).read_bytes()
    assert (few.output / WEIGHTS).read_bytes() != (trained / WEIGHTS).read_bytes()


def test_mistakes_are_reported_before_any_training_and_leave_no_folder(few, tmp_path):
    unlabelled = write(tmp_path / "unlabelled.jsonl", [{"turns": [{"text": "hello"}]}])
    for change, cause in [
        ({"transcripts": (unlabelled,)}, 'turns with a "sentiment", and found 0'),
        ({"output": tmp_path}, "already exists"),
        ({"encoder": str(tmp_path)}, "cannot be loaded"),
        ({"layers": 9}, "has only 3"),
        ({"languages": ("english",)}, 'Language "english"'),
    ]:
        with pytest.raises(MoodlineError, match=cause):
            train(replace(few, **change))
        assert not list(few.output.parent.glob("*.unfinished"))

import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import repeat

import pytest
from hypothesis import given
from hypothesis import strategies as st

from conftest import chat, long_chats, same
from moodline import MoodlineError, Scorer, Turn
from moodline.conversation import parse_turns
from moodline.mood import EMOTIONS, LEVELS, POLARITY_OF, SIGNALS
from moodline.scoring.encoder import Encoder
from moodline.scoring.folder import resolve
from moodline.scoring.parallel import ordered_map
from moodline.scoring.prompt import PromptScorer

TEXTS = st.one_of(
    st.text(max_size=40),
    st.text(st.characters(), max_size=10),
    st.sampled_from(["thanks!", "this is awful", "48213", "/affirm", "😡", "", None, "It broke. Again. " * 30]),
)
TURNS = st.lists(
    st.fixed_dictionaries({"speaker": st.sampled_from(["customer", "agent"]), "text": TEXTS}), min_size=1, max_size=14
)


@pytest.fixture
def encoded(monkeypatch):
    """The sentences that reach the encoder."""
    seen, encode = [], Encoder.__call__
    monkeypatch.setattr(Encoder, "__call__", lambda self, sentence: seen.append(sentence) or encode(self, sentence))
    return seen


@given(TURNS)
def test_later_turns_never_change_an_earlier_live_mood(scorer, turns):
    assert same(scorer.score_turns(turns), [scorer.score(turns[: end + 1]) for end in range(len(turns))])


@given(TURNS)
def test_any_conversation_gets_a_whole_and_consistent_mood(scorer, turns):
    mood = json.loads(json.dumps(scorer.score(turns).to_dict(), allow_nan=False))
    assert list(mood["probabilities"]) == list(LEVELS)
    assert sum(mood["probabilities"].values()) == pytest.approx(1, abs=1e-4)
    assert mood["confidence"] == mood["probabilities"][mood["label"]]
    assert POLARITY_OF[mood["label"]] == POLARITY_OF[mood["emotion"]] == mood["polarity"]
    assert all(-1 <= mood[name] <= 1 for name in ("score", "valence", "activation", "dominance"))
    assert list(mood["signals"]) == list(SIGNALS)
    forecast = mood["forecast"]
    assert len(forecast["customer"]) == len(forecast["agent"]) == 3
    assert all(p["emotion"] in EMOTIONS and -1 <= p["score"] <= 1 for p in forecast["customer"] + forecast["agent"])
    assert 0 <= forecast["risk"] <= 1


def test_hindsight_reads_later_turns(scorer):
    turns = chat("ok", "Is anything wrong?", "Yes, I am furious. I have been waiting for a month.")
    live, hindsight = scorer.score_turns(turns), scorer.score_turns(turns, hindsight=True)
    assert live[0].score != hindsight[0].score
    assert same(live[-1], hindsight[-1])


def test_moods_are_the_same_alone_or_in_a_batch_cold_or_warm(scorer):
    chats = long_chats(8)
    cold = [Scorer.load().score(turns) for turns in chats[:3]]
    batch = list(Scorer.load().score_many(chats))
    forgetful = Scorer.load(cache_size=2)
    assert same(cold, [moods[-1] for moods in batch[:3]])
    for other in scorer, scorer, forgetful:
        assert same([other.score(turns) for turns in chats], [moods[-1] for moods in batch])


def test_threads_get_the_same_moods_and_encode_each_text_once(scorer, encoded):
    prefixes = [turns[:end] for turns in long_chats(4) for end in range(1, 10) for _ in range(3)]
    with ThreadPoolExecutor(8) as pool:
        moods = list(pool.map(Scorer.load().score, prefixes))
    assert len(encoded) == len(set(encoded))
    assert same(moods, [scorer.score(turns) for turns in prefixes])


def test_the_cache_is_bounded(encoded):
    small = Scorer.load(cache_size=3)
    for text in ["first", "a", "b", "c", "d", "first"]:
        small.score(text)
    assert encoded.count("first") == 2


def test_a_new_turn_reads_only_itself_however_long_the_history():
    fresh, turns = Scorer.load(), [turn for part in long_chats(20) for turn in part]
    fresh.score(turns)
    assert fresh.unread([*turns, {"speaker": "customer", "text": "hello?"}]) == ["hello?"]


def test_a_batch_does_not_fill_the_cache_with_conversations_that_are_over(scorer):
    turns = chat("said only in a batch", "I see.")
    list(scorer.score_many([turns]))
    assert len(scorer.unread(turns)) == 2
    scorer.score_turns(turns)
    assert scorer.unread(turns) == []


def test_history_from_before_the_window_counts(scorer):
    rest = ["One moment.", "ok"] * 6
    assert scorer.score(chat("You people are thieves!", *rest)).score != scorer.score(chat("Hello", *rest)).score


def test_consecutive_bot_messages_are_one_turn(scorer):
    apart = [Turn("customer", "hi"), Turn("agent", "Hello."), Turn("agent", "How can I help?"), Turn("customer", "hm")]
    assert same(scorer.score(apart), scorer.score(chat("hi", "Hello. How can I help?", "hm")))


def test_moodlines_own_lines_are_not_read(scorer):
    turns = chat("this is slow", "It ships today.", "fine")
    spoken = [turns[0], {"speaker": "agent", "author": "moodline", "text": "I am so sorry!"}, *turns[1:]]
    assert same(scorer.score(spoken), scorer.score(turns))
    assert scorer.score_turns(spoken)[1] is None


@pytest.mark.parametrize("names", [("User", "Bot"), ("Ann", "Ben"), (" CUSTOMER ", "Ben"), (0, 1)])
def test_speakers_may_have_other_names(scorer, names):
    turns = chat("where is it", "It is lost.", "great")
    renamed = [{**turn, "speaker": names[place % 2]} for place, turn in enumerate(turns)]
    assert same(scorer.score(renamed), scorer.score(turns))


@pytest.mark.parametrize("names", [("Ann", "User"), ("Customer Service", "Ben"), ("Agent (Ann)", "visitor_17")])
def test_an_agent_who_greets_first_is_not_taken_for_the_customer(names):
    assert [turn.speaker for turn in parse_turns({"speaker": name} for name in names)] == ["agent", "customer"]


def test_a_name_is_one_speaker_however_its_accent_is_encoded(scorer):
    named = [{"speaker": "Zo\u00eb", "text": "hi"}, {"speaker": "Zoe\u0308", "text": "hello?"}]
    assert same(scorer.score(named), scorer.score([{**turn, "speaker": "customer"} for turn in named]))


@pytest.mark.parametrize(
    ("conversation", "cause"),
    [
        ([], "no turn to score"),
        (None, "must be a list"),
        (["hello"], "turn 1 must have"),
        ([{"text": "a"}, {"text": "b"}], 'turn 1 has no "speaker"'),
        ([{"speaker": "customer", "text": ["a"]}], "must be a string"),
        (repeat({"speaker": "customer", "text": "a"}), "over the limit of 100,000 turns"),
    ],
)
def test_bad_input_names_its_cause(scorer, conversation, cause):
    with pytest.raises(MoodlineError, match=cause):
        scorer.score(conversation)


def test_large_conversations_are_not_read_far_ahead():
    remaining = iter([[Turn("customer", "a" * 3_000_000)]] * 20)
    assert next(ordered_map(len, remaining, lambda turns: turns)) == 1
    assert len(list(remaining)) == 17


def test_an_explanation_late_in_a_conversation_weighs_turns_against_the_whole_history(scorer):
    turns = [Turn(("customer", "agent", "agent")[place % 3], ("awful", "ok")[place % 2]) for place in range(19)]
    mood = scorer.score(turns, explain=True)
    heaviest = mood.explanation.turns[0]
    without = scorer.score(turns[: heaviest.turn] + turns[heaviest.turn + 1 :])
    assert heaviest.weight == pytest.approx(mood.score - without.score, abs=1e-4)
    assert same(scorer.score_turns(turns, explain=True)[-1], mood)


def test_a_bad_conversation_in_a_batch_loses_none_before_it(scorer):
    moods = scorer.score_many([chat("a"), chat("b"), ["bad"]])
    assert len([next(moods), next(moods)]) == 2
    with pytest.raises(MoodlineError):
        next(moods)


@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [
        ("model.json", '{"format": 99}', "Upgrade Moodline"),
        ("model.json", "[", "damaged"),
        ("network/context.onnx", "junk", "context.onnx is missing or damaged"),
        ("encoder/tokenizer.json", "junk", "tokenizer.json is missing or damaged"),
    ],
)
def test_a_bad_model_folder_names_its_fault(tmp_path, file, content, cause):
    folder = shutil.copytree(resolve(), tmp_path / "model")
    (folder / file).write_text(content)
    with pytest.raises(MoodlineError, match=cause):
        Scorer.load(folder)


def test_a_long_cold_conversation_is_answered_from_its_end_and_caught_up_behind(scorer):
    turns = [Turn(turn["speaker"], turn["text"]) for part in long_chats(25) for turn in part]
    cold = Scorer.load()
    prompt = PromptScorer(lambda: cold)
    assert prompt.score(turns[:20])[1]
    mood, whole = prompt.score(turns)
    assert not whole
    assert mood.score == pytest.approx(scorer.score(turns).score, abs=0.1)
    prompt._background.shutdown()
    mood, whole = prompt.score(turns)
    assert whole
    assert same(mood, scorer.score(turns))


def test_short_messages_load_no_heavy_library():
    code = "import sys, moodline; moodline.Scorer.load().score('Hi. Where is it?'); print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert not loaded & {"torch", "transformers", "spacy", "rasa"}

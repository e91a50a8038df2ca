import json
import re
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from jsonschema import Draft7Validator

from conftest import write_settings
from moodline import Mood, MoodlineError, lines
from moodline.decision import Decision
from moodline.logged import LoggedTurn
from moodline.mood import EMOTIONS, LEVELS, TRENDS
from moodline.rules import Rule, Rules
from moodline.rules.facts import FACTS
from moodline.settings import SCHEMA, TEMPLATE, Settings
from turns import answered, mood, said

DEFAULTS = Settings.load(TEMPLATE).rules
BAD, CALM, BUTTON = said(felt=mood(-0.6)), said(felt=mood()), said("/affirm", mood())
NEGATIVE = {"polarity": "negative"}
moods = st.builds(
    mood,
    st.floats(-1, 1),
    trend=st.sampled_from(TRENDS),
    risk=st.floats(0, 1),
    language=st.sampled_from(["en", "de", "nl"]),
    wants_human=st.floats(0, 0.75),
    repeating=st.floats(0, 1),
)
sessions = st.lists(st.builds(said, felt=st.none() | moods, fallback=st.booleans()), max_size=20)


def fired(when, turns, action="alert", **more):
    rules = Rules((Rule.of({"name": "rule", "when": when, "action": action, **more}),), ("en",))
    return "".join("x" if decision else "." for decision in rules.replay(turns))


def by_default(*turns):
    return [decision and decision.rule for decision in DEFAULTS.replay(turns)]


@pytest.mark.parametrize(
    ("when", "turns", "expected"),
    [
        ({"label": ["negative", "very_negative"], "emotion": "frustrated"}, [BAD, CALM], "x."),
        ({"any": [NEGATIVE, {"intent": "help"}]}, [BAD, said("/help", intent="help"), CALM], "xx."),
        ({"not": NEGATIVE}, [BAD, CALM, BUTTON, said()], ".x.."),
        ({"score": {"above": -0.6, "at_most": 0}}, [BAD, CALM], ".x"),
        ({"abusive": True}, [said(felt=mood(abusive=0.6)), CALM], "x."),
        ({"streak": {"turns": 2, "of": NEGATIVE}}, [BAD, CALM, BAD, BUTTON, answered(), BAD], ".....x"),
        ({"window": {"turns": 3, "times": 2, "of": NEGATIVE}}, [BAD, CALM, BAD, CALM, CALM], "..x.."),
        ({"change": {"at_most": -1}}, [BUTTON, said(felt=mood(0.5)), CALM, BAD], "...x"),
        ({"trend": "worsening", "risk": {"above": 0.5}}, [said(felt=mood(trend="worsening", risk=0.6)), BAD], "x."),
        ({"tone": ["anger", "discontent"]}, [said(tone="anger"), said(tone="calm"), BAD], "x.."),
        ({"expected_score": {"below": 0}}, [BAD, CALM], "x."),
        (
            {"fallbacks": {"at_least": 2}},
            [said(fallback=True), answered(fallback=True), CALM, answered(fallback=True), CALM],
            "....x",
        ),
        ({"slots": {"plan": ["gold", "vip"]}}, [said(slots={"plan": "Gold"}), said(slots={"plan": "x"}), CALM], "x.."),
        ({"slots": {"total": {"above": 99}}}, [said(slots={"total": v}) for v in ("120", 5, "lots", {})], "x..."),
        ({"slots": {"tags": ["vip", None]}}, [said(slots={"tags": v}) for v in (["a", "VIP"], ["a"], [])], "x.x"),
        ({"slots": {"plan": None}}, [CALM, said(slots={"plan": "gold"})], "x."),
        ({"channel": "slack", "language": "de"}, [said(felt=mood(language="de"), channel="slack"), CALM], "x."),
        (NEGATIVE, [said(felt=mood(-1), held=True), answered(felt=mood(-1))], ".."),
    ],
)
def test_conditions(when, turns, expected, tmp_path):
    write_settings(tmp_path, rules=[{"name": "valid", "when": when, "action": "alert"}])
    assert fired(when, turns) == expected


def test_cool_downs_and_caps():
    assert fired(NEGATIVE, [BAD] * 9, cooldown=2) == "x..x..x.."
    assert fired(NEGATIVE, [BAD] * 9, cooldown=1, cap=2) == "x.x......"


def test_a_streak_starts_anew_after_a_handoff():
    assert fired({"streak": {"turns": 2, "of": NEGATIVE}}, [BAD] * 5, "handoff") == ".x.x."


def test_a_decision_carries_its_rule_and_the_values_that_fired_it():
    values = {"streak.score": [-0.6] * 3, "streak.emotion": ["frustrated"] * 3}
    assert list(DEFAULTS.replay([BAD] * 3))[-1] == Decision("handoff", "lasting_anger", values, "default", "high")


def test_the_default_rules():
    assert by_default(CALM, BAD, BAD, BAD) == [None, "upset", None, "lasting_anger"]
    assert by_default(*[said(felt=mood(-0.6, emotion="sad"))] * 3) == ["upset", None, None]
    assert by_default(said(felt=mood(wants_human=0.9))) == ["asks_for_a_person"]
    assert by_default(said(felt=mood(trend="worsening", risk=0.9))) == ["bad_forecast"]
    loop = [said(felt=mood(repeating=0.9)), said(felt=mood(-0.3, repeating=0.9, trend="worsening"))]
    assert by_default(*loop) == [None, "going_in_circles"]


@given(sessions)
def test_empathy_is_never_twice_running_nor_in_another_language_whatever_the_rules(turns):
    eager = [Rule.of({"name": name, "when": {"turn": {"above": 0}}, "action": "empathize"}) for name in "ab"]
    decisions = list(Rules(tuple(eager), ("en",)).replay(turns))
    assert not any(first and second for first, second in pairwise(decisions))
    assert all(turn.mood.language == "en" for turn, made in zip(turns, decisions, strict=True) if made and turn.mood)


def test_one_word_is_too_little_to_deny_empathy_for_its_language():
    spanish = mood(-0.5, language="es")
    assert [fired(NEGATIVE, [said(text, spanish)], "empathize") for text in ("unacceptable", "muy mal")] == ["x", "."]


@given(sessions, st.integers(0, 20))
def test_later_turns_change_no_earlier_decision(turns, cut):
    assert list(DEFAULTS.replay(turns[:cut])) == list(DEFAULTS.replay(turns))[:cut]


@given(moods)
def test_a_turn_survives_json(felt):
    turn = said(felt=felt, slots={"a": 1}, decision=Decision("alert", "rule", {"score": 0.1}, recorded_only=True))
    assert LoggedTurn.from_dict(json.loads(json.dumps(turn.to_dict()))) == turn


def test_a_real_mood_survives_a_dictionary(scorer):
    assert Mood.from_dict(scorer.score("This is awful").to_dict()) == scorer.score("This is awful")


def test_the_schema_is_valid_and_knows_every_fact_and_name():
    schema = json.loads(SCHEMA.read_text())
    Draft7Validator.check_schema(schema)
    keys = schema["definitions"]["condition"]["properties"]
    assert keys.keys() - {"all", "any", "not", "streak", "window", "slots"} == FACTS.keys()
    assert [tuple(keys[key]["else"]["enum"]) for key in ("label", "emotion", "trend")] == [LEVELS, EMOTIONS, TRENDS]


RULE = "rules:\n  - name: angry\n    action: {}\n    when:\n      {}\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            RULE.format("handof", "emotion: angry"),
            'line 3: rule "angry": "action" cannot be "handof". Use empathize, alert or handoff.',
        ),
        (
            RULE.format("alert", "emoton: angry"),
            'line 5: rule "angry": there is no key "emoton". Did you mean "emotion"?',
        ),
        (RULE.format("alert", "score: -0.5"), '"score" must be a mapping, such as {at_least: 0.5}'),
        (RULE.format("alert", "risk: {at_least: 80}"), '"at_least" must be at most 1'),
        (RULE.format("alert", "risk: {at_least: .nan}"), '"at_least" must be a number'),
        (RULE.format("alert", "score: {min: 0}"), "Use at_least, at_most, above or below"),
        (RULE.format("alert", "__import__('os')"), '"when" must be a mapping'),
        (RULE.format("alert\n    queue: vip", "abusive: true"), 'line 4: rule "angry": only a handoff has a "queue"'),
        (RULE.format("alert", "window: {turns: 2, times: 3, of: {abusive: true}}"), "never holds"),
        (RULE.format("alert", "streak: {turns: 2, of: {streak: {turns: 2, of: {abusive: true}}}}"), "side by side"),
        ("rules:\n" + "  - {name: a, action: alert, when: {abusive: true}}\n" * 2, 'line 3: rule "a": an earlier rule'),
        ("rules:\n  - name: a\n", '"action" is missing'),
        ("handoff:\n  wait: 5\n", 'line 2: "wait" must be text, such as 90s'),
        ("shadow: true\nshadow: false\n", 'line 2: not valid YAML (found duplicate key "shadow")'),
        ("handoff:\n\tconsole: true\n", "Indent with spaces"),
        ("store:\n  url: ${NOT_SET}\n", "line 2: the environment variable NOT_SET is not set"),
        ("- a\n", "the file must be a mapping"),
        (
            "a: &a [x, x, x, x, x]\n" + "".join(f"{b}: &{b} [{f'*{a}, ' * 9}]\n" for a, b in pairwise("abcdefghijkl")),
            "more than 10,000 values",
        ),
        pytest.param("rules: " + "[" * 5000 + "]" * 5000, "nested too deeply", id="deep"),
        pytest.param(f"# {']' * 5000}\nrules: {'[' * 5000}", "nested too deeply", id="deep after a comment"),
        pytest.param(f"a: &a {'x' * 9000}\nb: [{'*a, ' * 200}]", "1,000,000 characters", id="a long text repeated"),
        ("Shadow: true\n", 'Did you mean "shadow"?'),
        ("shadow: true\n---\nshadow: false\n", 'line 2: not valid YAML (found another document). Remove the "---"'),
        ('calls:\n  head: "C:\\models"\n', "in single quotes"),
        ("shadow: true\n\0", "line 2: a control character"),
        ('calls:\n  head: "C:\\U99999999"\n', "not valid YAML"),
        pytest.param("#" * 200_000, "larger than the limit", id="large"),
    ],
)
def test_a_mistake_is_reported_with_its_place_and_its_fix(tmp_path, text, message):
    (tmp_path / "moodline.yml").write_text(text)
    with pytest.raises(MoodlineError, match=re.escape(message)):
        Settings.load(tmp_path / "moodline.yml")


def test_a_file_saved_on_windows_or_left_empty_reads_like_the_template(tmp_path):
    path = tmp_path / "moodline.yml"
    template = TEMPLATE.read_text()
    for text in "\ufeff" + template.replace("\n", "\r\n"), template.replace(" ", "\xa0"), "", "handoff:\nstore:\n":
        path.write_bytes(text.encode())
        loaded = Settings.load(path)
        assert loaded.handoff == Settings.load(TEMPLATE).handoff
        assert list(loaded.rules.replay([BAD] * 3)) == list(DEFAULTS.replay([BAD] * 3))


@pytest.mark.parametrize("name", ["moodline.yaml", "moodline.yml.txt"])
def test_settings_under_another_name_are_not_passed_over(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    (tmp_path / name).write_text("shadow: true")
    with pytest.raises(MoodlineError, match=f"{name} would not be read. Rename it to moodline.yml"):
        Settings.load()


def test_every_line_has_several_wordings_in_its_own_language(scorer):
    names = lines._book("en").keys() - {"cancel_words"}
    for language in lines.LANGUAGES:
        book = lines._book(language)
        assert all(len(set(book[name])) >= 2 for name in names)
        assert scorer.score(" ".join(book["empathy_angry"])).language == language
        assert all(book["cancel_words"][0] in text for text in book["handoff_asked"])


def test_wording_fits_the_emotion_and_is_not_repeated():
    empathy, turns = Decision("empathize", "upset"), [BAD]
    felt = [mood(-1, emotion="angry"), mood(-0.5, emotion="sad"), mood(-0.5, repeating=0.9), None]
    assert [lines.line_for(empathy, one).name[8:] for one in felt] == ["angry", "sad", "stuck", "other"]
    for _ in range(3):
        turns.append(said(lines.Line("empathy_sad").text(turns, ("en",), "a"), speaker="agent", author="moodline"))
    assert len({turn.text for turn in turns[1:]}) == 3

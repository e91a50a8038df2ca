import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from moodline import MoodlineError, Turn
from moodline.labels import Labels, parse_labels
from moodline.transcripts import read_transcripts

CLEAN = [[("customer", "Hi, it's late"), ("agent", "Sorry")], [("customer", "Grazie")]]
RECORDS = [{"turns": [{"speaker": speaker, "text": text} for speaker, text in turns]} for turns in CLEAN]
ROWS = [{"conversation": key, **turn} for key, record in enumerate(RECORDS) for turn in record["turns"]]


def read(folder, content, name="chats.csv"):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return list(read_transcripts(folder / name))


def said(records):
    return [[turn[:2] for turn in record.turns] for record in records]


@pytest.mark.parametrize("suffix", [True, False])
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", "\n" + "\r\n\r\n".join(map(json.dumps, RECORDS))),
        ("a.jsonl", "\n".join(map(json.dumps, ROWS))),
        ("a.json", json.dumps(RECORDS, indent=2)),
        ("a.json", "\ufeff" + json.dumps(ROWS)),
        ("a.json", json.dumps([record["turns"] for record in RECORDS])),
        ("a.csv", 'conversation,speaker,text\n1,customer,"Hi, it\'s late"\n1,agent,Sorry\n2,customer,Grazie\n'),
        ("a.CSV", "\ufeffConversation ID;Role;Message\r\n1;User;Hi, it's late\r\n2;User;Grazie\r\n1;Bot;Sorry\r\n"),
        ("a.tsv", "Chats\n\ntext\tspeaker\tconversation\nHi, it's late\tuser\t1\n\t\t\nSorry\tbot\t1\nGrazie\tuser\t2"),
    ],
)
def test_every_format_reads_alike(tmp_path, name, content, suffix):
    assert said(read(tmp_path, content, name if suffix else "chats")) == CLEAN


TEXT = st.text(st.sampled_from("ab ,;\t\"'\n=é好😀"), min_size=1, max_size=12).map(str.strip).filter(bool)


@given(
    rows=st.lists(st.tuples(st.sampled_from("xyz"), st.sampled_from(["customer", "agent"]), TEXT), min_size=1),
    separator=st.sampled_from(",;\t|"),
    ending=st.sampled_from(["\n", "\r\n"]),
)
def test_any_table_comes_back_as_written(tmp_path_factory, rows, separator, ending):
    table = io.StringIO()
    csv.writer(table, delimiter=separator, lineterminator=ending).writerows(
        [("conversation", "speaker", "text"), *rows]
    )
    expected = {}
    for key, *turn in rows:
        expected.setdefault(key, []).append(tuple(turn))
    assert said(read(tmp_path_factory.mktemp("table"), table.getvalue())) == list(expected.values())


def test_one_conversation_may_be_a_list_of_turns_or_span_lines(tmp_path):
    for content in json.dumps(RECORDS[0]["turns"]), json.dumps(RECORDS[0], indent=1):
        assert said(read(tmp_path, content, "a.json")) == CLEAN[:1]


def test_lone_messages_have_no_shared_history(tmp_path):
    for name, content in ("a.txt", "one\n\ntwo\n"), ("a.csv", "text\none\ntwo\n"):
        assert said(read(tmp_path, content, name)) == [[("customer", "one")], [("customer", "two")]]


def test_a_tracker_gives_one_conversation_for_each_session(tmp_path):
    events = [
        {"event": "session_started"},
        {"event": "user", "text": "hi", "timestamp": 5.0},
        {"event": "rewind"},
        {"event": "bot", "text": None},
        {"event": "bot", "text": "Hello"},
        {"event": "user", "text": "EXTERNAL: reminder"},
        {"event": "user", "text": "/restart"},
        {"event": "restart"},
        {"event": "session_started"},
        {"event": "agent", "text": "I am here"},
    ]
    first, second = read(tmp_path, json.dumps({"sender_id": "s", "paused": False, "events": events}), "a.json")
    assert first.turns == [Turn("customer", "hi"), Turn("agent", "Hello", "bot")]
    assert second.turns == [Turn("agent", "I am here", "operator")]
    assert (first.fields["id"], first.fields["paused"], first.fields["turns"][0]["time"]) == ("s", False, 5.0)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.jsonl", '{"turns": []}\n{"turns": [secret', "line 2, column 12: not valid JSON"),
        ("a.json", '[{"turns": []}, secret]', "item 2: not valid JSON"),
        ("a.jsonl", '{"chat": "secret"}', 'line 1: expected a conversation with "turns"'),
        ("a.jsonl", '{"turns": [{"speaker": "user", "body": "secret"}]}', 'no turn has a "text"'),
        ("a.jsonl", '{"a":' * 100_000 + "}", "nested too deeply"),
        ("a.csv", "who,what\nme,secret", 'no "text" column'),
        ("a.csv", "speaker,text\nuser,hello, secret", "line 2: more cells than columns"),
        ("a.csv", 'speaker,text\nuser,"secret\nbot,hi', "line 2: not valid CSV"),
        ("a.csv", "conversation,speaker,text\n,user,secret", 'line 2: "conversation" is empty'),
        ("a.csv", "conversation,speaker,text\n1,user,hi\nsecret total", "line 3: one cell"),
        ("a.csv", "id,speaker,text\n1,user,secret", 'Add a "conversation" column'),
        ("a.csv", "text\nsecret é".encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_bad_file_names_the_place_and_cause_but_not_the_text(tmp_path, name, content, cause):
    with pytest.raises(MoodlineError, match=cause) as raised:
        read(tmp_path, content, name)
    assert "secret" not in str(raised.value).replace(str(tmp_path), "")


@pytest.mark.parametrize(
    ("turn", "labels"),
    [
        ({"sentiment": "Very Negative"}, Labels(("very_negative",))),
        ({"sentiment": "negative|very_negative"}, Labels(("very_negative", "negative"))),
        ({"label": "positive"}, Labels(("positive",))),
        ({"label": "frustration", "sentiment": ""}, Labels()),
        ({"valence": "4,0"}, Labels(dimensions={"valence": 0.5})),
        ({"dominance": 5.5}, Labels(dimensions={"dominance": 1})),
        ({"signals": ["abusive"]}, Labels(signals={"wants_human": 0, "repeating": 0, "abusive": 1})),
        ({"signals": {"abusive": True}}, Labels(signals={"abusive": 1})),
    ],
)
def test_labels(turn, labels):
    assert parse_labels(turn) == labels


def test_a_wrong_label_lists_the_right_ones(tmp_path):
    (record,) = read(tmp_path, "text,sentiment\nhello,meh")
    with pytest.raises(MoodlineError, match=r'line 2, turn 1: "sentiment" has no value "meh". Use very_negative, neg'):
        record.labels()

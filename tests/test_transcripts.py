import csv
import io
import json
import re
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from moodline import MoodlineError, Turn
from moodline.labels import Labels, parse_labels
from moodline.transcripts import read_transcripts, source
from moodline.transcripts.formulas import from_cell, to_cell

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
        ("a.jsonl", "".join(f"\ufeff{json.dumps(record)}\r" for record in RECORDS)),
        ("a.jsonl", "\n".join(json.dumps(record, indent=1) for record in RECORDS)),
        ("a.json", json.dumps(RECORDS).replace("speaker", "Role").replace("text", "Content")),
        ("a.json", "\ufeff" + json.dumps(ROWS)),
        ("a.csv", 'sep=;\r"Ticket\nNo.";From;Body;;\r7;user;Hi, it\'s late;;\r8;user;Grazie\r7;bot;Sorry;;\r'),
        ("a.csv", "chat|role|text\n1|user|Hi, it's late\n1|bot|Sorry\n\ufeffChat|Role|Text\n2|user|Grazie"),
        ("a.json", json.dumps([record["turns"] for record in RECORDS])),
        ("a.csv", 'conversation,speaker,text\n1,customer,"Hi, it\'s late"\n1,agent,Sorry\n2,customer,Grazie\n'),
        ("a.CSV", "\ufeffConversation ID;Role;Message\r\n1;User;Hi, it's late\r\n2;User;Grazie\r\n1;Bot;Sorry\r\n"),
        ("a.tsv", "Chats\n\ntext\tspeaker\tconversation\nHi, it's late\tuser\t1\n\t\t\nSorry\tbot\t1\nGrazie\tuser\t2"),
    ],
)
def test_every_format_reads_alike(tmp_path, name, content, suffix):
    assert said(read(tmp_path, content, name if suffix else "chats")) == CLEAN


TEXT = st.text(st.sampled_from("ab ,;\t\"'\r\n\u2028=-é好😀"), min_size=1, max_size=12).map(str.strip).filter(bool)
MESSAGES = st.lists(st.tuples(st.sampled_from("xyz"), st.sampled_from(["customer", "agent"]), TEXT), min_size=1)


def by_conversation(rows):
    grouped = {}
    for key, *turn in rows:
        grouped.setdefault(key, []).append(tuple(turn))
    return list(grouped.values())


@given(
    rows=MESSAGES,
    header=st.sampled_from([("conversation", "speaker", "text"), ("Chat ID", " ROLE", "Message ")]),
    above=st.lists(st.sampled_from([[], ["Message"], ["Chats, by day", "", ""], ['"Q1']]), max_size=4),
    empty_columns=st.integers(0, 2),
    separator=st.sampled_from(",;\t|"),
    ending=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig"]),
)
def test_any_table_comes_back_as_written(
    tmp_path_factory, rows, header, above, empty_columns, separator, ending, encoding
):
    lines = []
    for row in *above, header, [""] * 3, *rows:
        line = io.StringIO()
        csv.writer(line, delimiter=separator).writerow([*map(to_cell, row), *[""] * empty_columns])
        lines.append(line.getvalue().removesuffix("\r\n"))
    assert said(read(tmp_path_factory.mktemp("table"), ending.join(lines).encode(encoding))) == by_conversation(rows)


@given(rows=MESSAGES, indent=st.sampled_from([None, 1]), in_list=st.booleans(), escaped=st.booleans())
def test_any_json_comes_back_as_written_wherever_its_lines_are_cut(tmp_path_factory, rows, indent, in_list, escaped):
    records = [{"turns": [{"speaker": s, "text": text} for s, text in turns]} for turns in by_conversation(rows)]
    values = [json.dumps(value, indent=indent, ensure_ascii=escaped) for value in ([records] if in_list else records)]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(source, "_PIECE", 7)
        assert said(read(tmp_path_factory.mktemp("json"), "\n".join(values), "a.json")) == by_conversation(rows)


@given(
    start=st.sampled_from(["", "conversation,speaker,text\n", '{"turns": [', '[{"text": ', '{"events": [{"event": ']),
    rest=st.lists(st.sampled_from([*'{}[]",:;\r\n\0\\1 \ufeff', '"text"', '"user"', "null", "User:"]), max_size=12),
    name=st.sampled_from(["a", "a.csv", "a.json", "a.txt"]),
)
def test_a_damaged_file_is_read_or_refused_by_name(tmp_path_factory, start, rest, name):
    folder = tmp_path_factory.mktemp("damaged")
    try:
        places = [record.place for record in read(folder, start + "".join(rest), name)]
    except MoodlineError as error:
        places = [str(error)]
    assert places[0].startswith(str(folder / name))


@given(st.text(st.sampled_from("'=+-@＝ \t\ra"), max_size=5))
def test_a_cell_is_never_a_formula_and_gives_its_text_back(text):
    cell = to_cell(text)
    assert not re.match(r"[\t\r]|\s*[-=+@＝]", cell)
    assert from_cell(cell) == (text.strip() if cell == text else text)


def test_a_header_may_be_wide(tmp_path):
    names = [f"column{number}" for number in range(1000)]
    (record,) = read(tmp_path, f"text,{','.join(names)}\nhi,{','.join(names)}")
    assert record.fields["turns"][0]["column999"] == "column999"


def test_a_sheet_of_labels_is_a_table_without_its_suffix(tmp_path):
    (record,) = read(tmp_path, "Text\tSentiment\nhello\tneutral", "labels.txt")
    assert record.labels() == [Labels(("neutral",))]


def test_a_copied_chat_is_one_conversation(tmp_path):
    chat = "Monday's chat\r\nBot: Hello\r\n\r\nUSER: Note: it is late\r\nvery late\r\n"
    assert said(read(tmp_path, chat, "a.txt")) == [
        [("agent", "Hello"), ("customer", "Note: it is late"), ("customer", "very late")]
    ]


def test_nan_is_an_empty_cell(tmp_path):
    (record,) = read(tmp_path, '{"text": "hi", "sentiment": NaN, "valence": NaN}', "a.jsonl")
    assert (record.labels(), record.fields["turns"][0]["valence"]) == ([Labels()], None)


@pytest.mark.parametrize(
    "times",
    [
        ["2024-02-01T09:59:58Z", "2024-02-01T09:59:59Z", "2024-02-01T10:00:00Z"],
        ["01/02/2024 9:59", "01/02/2024 10:00", "01/02/2024 10:01", "02/02/2024 8:00"],
        ["1/2/24 11:59 AM", "1/2/24 12:00 PM", "1/2/24 1:00 PM"],
        ["31.01.2024 23:58", "31.01.2024 23:59", "01.02.2024 00:00", "01.02.2024 00:01"],
        ["1706781598", "1706781599.5", "1706781600"],
    ],
)
def test_times_are_kept_as_written_and_a_conversation_that_runs_backwards_is_refused(tmp_path, times):
    rows = [f"user,hi,{time}" for time in times]
    (record,) = read(tmp_path, "\n".join(["speaker,text,Created at", *rows]))
    assert [turn["Created at"] for turn in record.fields["turns"]] == times
    with pytest.raises(MoodlineError, match='line 2: by "Created at", the newest message comes first'):
        read(tmp_path, "\n".join(["speaker,text,Created at", *reversed(rows)]))


@pytest.mark.parametrize(
    ("name", "start", "short"),
    [
        ("a.txt", "", "hello\n"),
        ("a.csv", 'text\n"', "hello\n"),
        ("a.jsonl", '{"text": "', '{"text": "hello"}\n'),
        ("a.json", '[{"text": "', '{"text": "hello"},'),
    ],
)
def test_the_limit_on_size_is_for_one_value_and_not_for_the_file(tmp_path, monkeypatch, name, start, short):
    monkeypatch.setattr(source, "MAX_CHARACTERS", 500)
    monkeypatch.setattr(source, "_PIECE", 50)
    many = {"a.csv": f"text\n{short * 200}", "a.json": f"[{short * 200}"[:-1] + "]"}.get(name, short * 200)
    assert said(read(tmp_path, many, name)) == [[("customer", "hello")]] * 200
    with pytest.raises(MoodlineError, match="over the limit of 500 characters"):
        read(tmp_path, start + "a" * 2000, name)


def test_a_message_of_ten_megabytes_is_read_whole(tmp_path):
    text = "late, " * 1_700_000 + "again"
    for name, content in ("a.csv", f'speaker,text\nuser,"{text}"'), ("a.json", json.dumps([{"text": text}])):
        assert said(read(tmp_path, content, name)) == [[("customer", text)]]


def test_a_table_is_refused_at_the_row_that_makes_a_conversation_too_long(tmp_path):
    with pytest.raises(MoodlineError, match=r'line 100002: .* 100,000 turns .* add a "conversation" column'):
        read(tmp_path, "speaker,text\n" + "user,a\n" * 200_000)


def test_interleaved_rows_wait_on_disk(tmp_path):
    rows = "".join(f"{number % 2000},user,hello\n" for number in range(4000))
    (tmp_path / "a.csv").write_text(f"conversation,speaker,text\n{rows}")
    tracemalloc.start()
    lengths = {len(record.turns) for record in read_transcripts(tmp_path / "a.csv")}
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (lengths, peak < 200_000) == ({2}, True)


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
        ("a.jsonl", '{"turns": [{"speaker": "user", "words": "secret"}]}', 'no turn has a "text"'),
        ("a.jsonl", '{"a":' * 100_000 + "}", "nested too deeply"),
        ("a.csv", "who,what\nme,secret", 'no "text" column'),
        ("a.csv", "speaker,text\nuser,hello, secret", "line 2: more cells than columns"),
        ("a.csv", 'speaker,text\nuser,"secret\nbot,hi', "line 2: not valid CSV"),
        ("a.csv", "conversation,speaker,text\n,user,secret", 'line 2: "conversation" is empty'),
        ("a.csv", "conversation,speaker,text\n1,user,hi\nsecret total", "line 3: one cell"),
        ("a.csv", "id,speaker,text\n1,user,secret", 'Add a "conversation" column'),
        ("a.csv", "text\nsecret é".encode("utf-16"), "not UTF-8"),
        ("a.csv", "text\nsecret é".encode("cp1252"), "not UTF-8"),
        ("a.csv", "text\nsecret".encode("utf-16-le"), "line 1: a NUL character"),
        ("a.txt", "secret\n" * 30 + "\0", "line 31: a NUL character"),
        ("a.XLSX", b"PK\3\4secret", 'a workbook. Save its sheet as "CSV UTF-8"'),
        ("a.csv", "text,Text\nsecret,secret", 'two columns named "text"'),
        (
            "a.csv",
            "conversation,speaker,text\n1,user,a\n2,user,b\n1,,secret",
            "line 4 .conversation 1.: the row has no",
        ),
        ("a.csv", "conversation,speaker,text\n1.23457E+15,user,secret", "line 2: a spreadsheet has rounded"),
        ("a.json", '[{"speaker": "user", "text": "a"}, {"conversation": 1, "text": "secret"}]', "is empty above"),
        ("a.json", '[\n{"turns": []},\n{"turns": [éé secret éééééééééééééé]}]', "line 3, item 2: not valid JSON"),
        ("a.json", '[{"turns": [{"text": "secret \\ude00"}]}]', "half of a character"),
        ("a.json", "[" * 100_000, "nested too deeply"),
        ("a.jsonl", '{"turns": [], "a": ' + "[" * 100 + "]" * 100 + "}", "nested too deeply"),
        ("a.jsonl", json.dumps({"turns": [0] * 100_001}), "line 1: The conversation is over the limit of 100,000"),
        ("a.jsonl", "", "has no messages"),
        ("a.json", "[]", "has no messages"),
        ("a.csv", "speaker,text\n,\n", "has no messages"),
        ("a.txt", "\ufeff \r\n", "has no messages"),
    ],
    ids=lambda value: str(value)[:30],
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
        ({"valence": "４，０", "emotion": "ＳＡＤ"}, Labels(emotion=("sad",), dimensions={"valence": 0.5})),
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


def test_a_wrong_label_names_its_own_row(tmp_path):
    first, _ = read(tmp_path, "conversation,speaker,text,valence\n1,user,a,\n2,user,b,\n1,user,c,9")
    with pytest.raises(MoodlineError, match=r'line 4 \(conversation 1\), turn 2: "valence" must be'):
        first.labels()

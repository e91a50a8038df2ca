from collections import Counter

from conftest import ROOT
from moodline.transcripts import read_transcripts

FILES = [path for path in (ROOT / "models/corpus").rglob("*.jsonl") if path.parent.name != "labels"]


def test_the_corpus_is_marked_labelled_and_large_enough():
    records = [record for path in FILES for record in read_transcripts(path)]
    assert {record.fields["source"] for record in records} == {"model-written, model-labelled"}
    assert len({record.fields["id"] for record in records}) == len(records)
    assert all(labels.polarity and labels.emotion for record in records for labels in record.labels())
    chats = Counter(record.fields["language"] for record in records if 6 <= len(record.turns) <= 30)
    assert set(chats) == {"en", "it", "zh", "de", "es", "fr", "pt"}
    assert chats.total() >= 1500

import pytest
from hypothesis import given
from hypothesis import strategies as st

from moodline.scoring.sentences import sentence_spans
from moodline.scoring.text import MAX_SENTENCES, normalize, sentences


@pytest.mark.parametrize(
    ("parts", "space"),
    [
        (["It cost 4.50, e.g. at example.com.", "Why?!", 'He said "no."', "Order 5.", "Well...", "ok"], " "),
        (["我买了一本书。", "为什么还没到？", "太慢了！"], ""),
        (["Dear team,", "it broke", "Regards"], "\n\n"),
    ],
)
def test_sentences_end_at_stops_and_line_breaks(parts, space):
    text = space.join(parts)
    assert [text[start:end] for start, end in sentence_spans(text)] == parts


@given(st.text(st.sampled_from("ab .!?。\n\t好😀"), max_size=12), st.sampled_from([1, 60, 2000]))
def test_any_text_is_read_as_a_bounded_number_of_pieces(part, times):
    assert 1 <= len(sentences(normalize(part * times))) <= MAX_SENTENCES


@given(st.text(st.sampled_from("ab .!?。\n\t好"), max_size=60))
def test_splitting_loses_nothing(text):
    assert "".join("".join(text[start:end].split()) for start, end in sentence_spans(text)) == "".join(text.split())

import subprocess
import sys
import time
from dataclasses import replace

import pytest

from moodline.review import Candidate, review_order


@pytest.fixture(scope="module")
def candidate(scorer):
    mood = scorer.score("Hello")

    def make(conversation, text, negative, **fields):
        shares = dict.fromkeys(mood.probabilities, 0.0) | {"negative": negative, "neutral": 1 - negative}
        return Candidate(conversation, text, replace(mood, **{"probabilities": shares, **fields}))

    return make


def test_turns_torn_between_polarities_come_first(candidate):
    levels = {"very_negative": 0.5, "negative": 0.5, "neutral": 0.0, "positive": 0.0, "very_positive": 0.0}
    turns = [candidate("a", "awful", 1, probabilities=levels), candidate("b", "hm", 0.2), candidate("c", "well", 0.5)]
    assert review_order(turns) == [2, 1, 0]
    assert review_order(turns, limit=1) == [2]
    assert review_order([]) == []


def test_copies_of_a_turn_wait_behind_other_turns(candidate):
    turns = [candidate("a", "Order 12 is late", 0.5), candidate("b", "order 345 is late!", 0.49)]
    assert review_order([*turns, candidate("c", "fine", 0.2)]) == [0, 2, 1]


def test_one_conversation_does_not_fill_the_queue(candidate):
    turns = [candidate("a", text, 0.5) for text in ("one", "two", "three", "four")]
    assert 4 in review_order([*turns, candidate("b", "five", 0.3)], limit=3)


def test_blank_turns_and_unknown_languages_come_last(candidate):
    turns = [candidate("a", " ", 0.5), candidate("b", "hei", 0.5, language_supported=False), candidate("c", "ok", 0.1)]
    assert review_order(turns) == [2, 1, 0]


def test_five_thousand_turns_are_ordered_at_once(candidate):
    turns = [candidate(str(n // 5), f"where is my {chr(0x4E00 + n)} parcel " * 5, n / 5000) for n in range(5000)]
    start = time.process_time()
    assert sorted(review_order(turns)) == list(range(5000))
    assert time.process_time() - start < 0.5


def test_the_queue_and_the_lessons_need_no_torch():
    code = "import sys, moodline.review, moodline.learning.rehearsal; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0

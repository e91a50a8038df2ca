import pytest
from hypothesis import given
from hypothesis import strategies as st

from moodline.masking import MAX_TEXT, mask_cards, mask_secrets, masked
from turns import said


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("pay with 4111111111111111.", "pay with [card]."),
        ("5555-5555-5555-4444 12/27 123", "[card] 12/27 123"),
        ("order 55120 3782 822463 10005", "order 55120 [card]"),
        ("4111 1111 1111 1112, mistyped", "[card], mistyped"),
        ("卡号４１１１１１１１１１１１１１１１谢谢", "卡号[card]谢谢"),
        ("4111\u00a01111\n1111 - 1111", "[card]"),
    ],
)
def test_card_numbers_are_masked(text, expected):
    assert mask_cards(text) == expected


@pytest.mark.parametrize("text", ["order 55120", "+44 20 7946 0958", "2027-01-02 10:30", "parcel 00340434161094042557"])
def test_other_numbers_stay(text):
    assert mask_cards(text) == text


@given(st.text(), st.text(), st.sampled_from(["", " ", "-", "."]))
def test_a_card_is_masked_whatever_stands_around_it(before, after, separator):
    assert "4242" not in mask_cards(f"{before} {separator.join(['4242'] * 4)} {after}")


def test_cards_are_masked_in_slots_and_at_the_cut():
    turn = masked(
        said("x" * (MAX_TEXT - 14) + "4111111111111111", slots={"a": [4111111111111111], "b": 4111111111111111.0})
    )
    assert (turn.text[-6:], turn.slots) == ("[card]", {"a": ["[card]"], "b": "[card]"})


def test_a_short_secret_is_masked_only_on_its_own():
    assert mask_secrets("12 in 2012, Pa.ss!", ["12", "pa.ss", ""]) == "[secret] in 2012, [secret]!"

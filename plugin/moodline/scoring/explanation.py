"""Find what weighed most in a mood, by leaving each part out and scoring again."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from tokenizers import Tokenizer

from moodline.conversation import Turn
from moodline.mood import EarlierTurn, Explanation, Passage
from moodline.scoring.sentences import sentence_spans
from moodline.scoring.text import MAX_CHARACTERS, MAX_SENTENCES, SENTENCE_BYTES

SHOWN = 5
WORDS_TRIED = 80
TURNS_TRIED = 12
_NEGLIGIBLE = 1e-4
_WORD = re.compile(r"(?P<han>[\u3400-\u9fff]+)|(?:[^\W\u3400-\u9fff]|['’])+|([^\w\s\ufe0f])\2*")
_SENTENCE_BREAK = re.compile(r"[.!?]\s+\S|[。！？\n]\s*\S")

Span = tuple[int, int]
Part = TypeVar("Part", Passage, EarlierTurn)


def explain(turns: Sequence[Turn], score: Callable[[Sequence[Turn]], float], tokenizer: Tokenizer) -> Explanation:
    """Explain the last turn's score."""
    *earlier, last = turns
    text, whole = last.text, score(turns)

    def weight(without: Sequence[Turn]) -> float:
        return round(whole - score(without), 5)

    def passages(spans: Iterable[Span]) -> list[Passage]:
        return _heaviest_first(
            Passage(text[start:end], start, end, weight([*earlier, last._replace(text=text[:start] + text[end:])]))
            for start, end in spans
        )

    sentences = passages(_sentences(text))
    # Words are tried in the heaviest sentences first, which bounds the cost of a long message.
    words = passages([span for sentence in sentences for span in _words(sentence, tokenizer)][:WORDS_TRIED])
    before = _heaviest_first(
        EarlierTurn(place, weight([*turns[:place], *turns[place + 1 :]]))
        for place in range(len(earlier))[-TURNS_TRIED:]
    )
    return Explanation(_shown(words), _shown(sentences), _shown(before))


def _heaviest_first(parts: Iterable[Part]) -> list[Part]:
    return sorted(parts, key=lambda part: -abs(part.weight))


def _shown(parts: Sequence[Part]) -> tuple[Part, ...]:
    return tuple(part for part in parts[:SHOWN] if abs(part.weight) > _NEGLIGIBLE)


def _sentences(text: str) -> list[Span]:
    if len(text) <= SENTENCE_BYTES and not _SENTENCE_BREAK.search(text):
        return [(0, len(text))]  # spares loading spaCy
    offset = max(0, len(text) - MAX_CHARACTERS)
    readable = text[offset:].encode(errors="replace").decode()
    return [(offset + start, offset + end) for start, end in sentence_spans(readable)][-MAX_SENTENCES:]


def _words(sentence: Passage, tokenizer: Tokenizer) -> Iterator[Span]:
    for match in _WORD.finditer(sentence.text):
        offset = sentence.start + match.start()
        # Chinese has no spaces, so the tokenizer's pieces stand in for words.
        pieces = tokenizer.encode(match[0], add_special_tokens=False).offsets if match["han"] else [(0, len(match[0]))]
        yield from ((offset + start, offset + end) for start, end in dict(pieces).items())

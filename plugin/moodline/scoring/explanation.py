"""Find what weighed most in a mood, by leaving each part out and scoring again."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence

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


def explain(turns: Sequence[Turn], score: Callable[[Sequence[Turn]], float], tokenizer: Tokenizer) -> Explanation:
    """Explain the last turn's score."""
    *earlier, last = turns
    text, whole = last.text, score(turns)

    def weigh(spans: Iterable[Span]) -> list[Passage]:
        passages = []
        for start, end in spans:
            without = score([*earlier, last._replace(text=text[:start] + text[end:])])
            passages.append(Passage(text[start:end], start, end, round(whole - without, 5)))
        return sorted(passages, key=lambda passage: -abs(passage.weight))

    sentences = weigh(_sentences(text))
    # Words are tried in the heaviest sentences first, which bounds the cost of a long message.
    words = weigh([span for sentence in sentences for span in _words(sentence, tokenizer)][:WORDS_TRIED])
    weighed = [
        EarlierTurn(place, round(whole - score([*turns[:place], *turns[place + 1 :]]), 5))
        for place in range(len(earlier))[-TURNS_TRIED:]
    ]
    weighed.sort(key=lambda turn: -abs(turn.weight))
    return Explanation(
        tuple(word for word in words[:SHOWN] if abs(word.weight) > _NEGLIGIBLE),
        tuple(sentence for sentence in sentences[:SHOWN] if abs(sentence.weight) > _NEGLIGIBLE),
        tuple(turn for turn in weighed[:SHOWN] if abs(turn.weight) > _NEGLIGIBLE),
    )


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

"""Sentence boundaries from spaCy, which is loaded when the first long message arrives."""

import re
import threading
from functools import cache
from typing import Any

_STOPS = "。!?！？"
# A full stop ends a word, but not an initial.
_STOP = re.compile(rf"[{_STOPS}]|(?<!\b[^\W\d])\.(?=[\"')\]]{{0,2}}$)")
_lock = threading.Lock()


@cache
def _pipeline() -> Any:
    import spacy
    from spacy.tokenizer import Tokenizer

    nlp: Any = spacy.blank("xx")
    # Only stops are split off. spaCy's own rules miss Chinese ones, and take seconds on a long run of punctuation.
    nlp.tokenizer = Tokenizer(nlp.vocab, infix_finditer=_STOP.finditer)
    # A line break ends a sentence too, as in an e-mail.
    nlp.add_pipe("sentencizer", config={"punct_chars": [".", *_STOPS, "\n", "\n\n", "\r\n", "\r\n\r\n"]})
    return nlp


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Where each sentence starts and ends, without the space around it."""
    spans = []
    with _lock:
        nlp = _pipeline()
        with nlp.memory_zone():  # or spaCy keeps every word it ever saw
            for sentence in nlp(text).sents:
                if words := sentence.text.strip():
                    start = sentence.start_char + sentence.text.index(words)
                    spans.append((start, start + len(words)))
    return spans

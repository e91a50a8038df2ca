"""Sentence boundaries from spaCy, which is loaded when the first long message arrives."""

import threading
from functools import cache
from typing import Any

_STOPS = "。!?！？"
_lock = threading.Lock()


@cache
def _pipeline() -> Any:
    import spacy
    from spacy.util import compile_infix_regex

    nlp: Any = spacy.blank("xx")
    # Chinese has no space after a stop, and a line break ends a sentence in an e-mail.
    nlp.tokenizer.infix_finditer = compile_infix_regex([f"[{_STOPS}]"]).finditer
    nlp.tokenizer.url_match = None
    nlp.add_pipe("sentencizer", config={"punct_chars": [".", "...", *_STOPS, "\n", "\n\n", "\r\n", "\r\n\r\n"]})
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

"""Turn a message into what the encoder reads. Training and scoring share this, so they cannot drift apart."""

import html
import re
import textwrap
import unicodedata

from moodline.scoring.sentences import sentence_spans

MAX_CHARACTERS = 8000
MAX_SENTENCES = 128
# Measured in UTF-8 bytes, which follow the number of tokens in Chinese as well as in English.
SENTENCE_BYTES = 320

_PAYLOAD = re.compile(r"/([\w./-]+)(@[\d.]+)?\s*(\{.*\})?", re.DOTALL)
_LINK = re.compile(r"(?:https?://|www\.)[!-~]+", re.IGNORECASE)
_ADDRESS = re.compile(r"(?<![\w.+-])[\w.+-]+@[\w-]+\.[\w.-]+", re.ASCII)
_HANDLE = re.compile(r"(?<!\w)@\w+", re.ASCII)
_INVISIBLE = re.compile(
    "[\x00-\x08\x0e-\x1f\x7f\xad\u200b-\u200f\u202a-\u202e\u2060\ud800-\udfff\ufe00-\ufe0f\ufeff\U0001f3fb-\U0001f3ff]"
)
_EMOJI = re.compile("([\u231a-\u23ff\u2600-\u27bf\u2b50\U0001f300-\U0001faff])(?: ?\\1)*")
_ENTITY = re.compile(r"&#?\w{1,8};")
_QUOTES = str.maketrans("‘’´`“”„", "''''" + '"' * 3)
_STRETCH = re.compile(r"(\D)\1{3,}")


def clip(text: str) -> str:
    """The start and the end of a text that is over the limit."""
    half = MAX_CHARACTERS // 2
    return text if len(text) <= MAX_CHARACTERS else f"{text[: half - 1]}\n{text[-half:]}"


def normalize(text: str) -> str:
    """One spelling for widths, ligatures, quotes and HTML entities, without invisible characters."""
    text = unicodedata.normalize(
        "NFKC", _ENTITY.sub(lambda entity: html.unescape(entity[0]), clip(text)).translate(_QUOTES)
    )
    return _INVISIBLE.sub("", clip(text)).strip()


def own_words(text: str) -> str:
    """What the writer phrased, in a normalized text: no button payload, link, address or handle."""
    return "" if _PAYLOAD.fullmatch(text) else _masked(text, "", "", "")


def sentences(text: str) -> list[str]:
    """The pieces of a normalized text that are encoded one by one. A short message is a single piece."""
    if payload := _PAYLOAD.fullmatch(text):
        text = re.sub(r"[\W_]+", " ", payload[1])
    text = _STRETCH.sub(r"\1\1\1", _masked(text, "http", "email", "@user").lower())
    pieces = [text]
    if len(text.encode()) > SENTENCE_BYTES:
        pieces = [piece for start, end in sentence_spans(text) for piece in _wrapped(text[start:end])]
    if len(pieces) > MAX_SENTENCES:
        pieces = pieces[: MAX_SENTENCES // 2] + pieces[-MAX_SENTENCES // 2 :]
    return [" ".join(_EMOJI.sub(_emoji_name, piece).split()) for piece in pieces]


def _masked(text: str, link: str, address: str, handle: str) -> str:
    text = _LINK.sub(link, text)
    return _HANDLE.sub(handle, _ADDRESS.sub(address, text)) if "@" in text else text


def _wrapped(sentence: str) -> list[str]:
    return textwrap.wrap(sentence, SENTENCE_BYTES * len(sentence) // len(sentence.encode()))


def _emoji_name(match: re.Match[str]) -> str:
    # Encoders know few emoji, but they know the words in their names.
    return f" [{unicodedata.name(match[1], 'emoji').lower()}] "

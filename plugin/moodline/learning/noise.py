"""Type a sentence the way people do in a hurry."""

import random
import re
import unicodedata

_KEYBOARD = "qwertyuiop asdfghjkl zxcvbnm"
_ACCENT = re.compile("[\u0300-\u036f]")
_WORD = re.compile(r"[a-zà-ÿ]{4,}")


def roughen(sentence: str, rng: random.Random) -> str:
    """Maybe add typos, and drop accents or the punctuation that carries no feeling. Digits are redrawn."""
    if rng.random() < 0.25:
        sentence = _WORD.sub(lambda word: _typo(word[0], rng) if rng.random() < 0.25 else word[0], sentence)
    if rng.random() < 0.2:
        sentence = re.sub(r"[,'’]|(?<!\.)\.$|。$", "", sentence)
    elif rng.random() < 0.1 and sentence[-1:].isalnum():
        sentence += "."
    if rng.random() < 0.1:
        sentence = unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFD", sentence)))
    return re.sub(r"\d{4,}", lambda digits: "".join(rng.choices("0123456789", k=len(digits[0]))), sentence)


def _typo(word: str, rng: random.Random) -> str:
    at = rng.randrange(1, len(word) - 1)
    before, letter, following, after = word[:at], word[at], word[at + 1], word[at + 2 :]
    key = _KEYBOARD.find(letter)
    neighbour = _KEYBOARD[max(0, key + rng.choice((-1, 1))) % len(_KEYBOARD)].strip()
    middle = rng.choice([following, following + letter, letter * rng.randint(2, 3) + following, neighbour + following])
    return before + middle + after

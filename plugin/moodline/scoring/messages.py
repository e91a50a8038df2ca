"""Read each message once: its vector, its surface and its language."""

import threading
from hashlib import blake2b
from pathlib import Path
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache, cached
from numpy.typing import NDArray

from moodline.scoring import language
from moodline.scoring.cues import Surface, surface
from moodline.scoring.encoder import shared_encoder
from moodline.scoring.folder import graph_file, open_graph
from moodline.scoring.text import clip, normalize, own_words, sentences


class Message(NamedTuple):
    vector: NDArray[np.float32]
    surface: Surface
    evidence: language.Evidence


def digest(text: str) -> bytes:
    """A key of fixed size, so that the caches hold no customer's text."""
    return blake2b(clip(text).encode("utf-8", "surrogatepass"), digest_size=16).digest()


class MessageReader:
    """Words to sentences to a message, behind bounded caches. Threads that ask for the same text share one run."""

    def __init__(self, folder: Path, cache_size: int) -> None:
        self.encoder = shared_encoder(folder)
        self._words = open_graph(folder / graph_file("words"))
        self._sentences = open_graph(folder / graph_file("sentences"))
        self._sentence = cached(LRUCache(cache_size), digest, condition=threading.Condition())(self._read_sentence)
        self.read = cached(LRUCache(cache_size), digest, condition=threading.Condition())(self._read_message)

    def _read_sentence(self, sentence: str) -> NDArray[np.float32]:
        vector: NDArray[np.float32] = self._words.run(None, {"words": self.encoder(sentence)})[0][0]
        return vector

    def _read_message(self, text: str) -> Message:
        text = normalize(text)
        vectors = np.array([[self._sentence(sentence) for sentence in sentences(text)]])
        vector = self._sentences.run(None, {"sentences": vectors})[0][0]
        return Message(vector, surface(text), language.evidence(own_words(text)))

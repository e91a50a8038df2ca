"""The frozen int8 encoder."""

from pathlib import Path
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from moodline.errors import MoodlineError
from moodline.scoring.folder import ENCODER, TOKENIZER, open_graph

_LOADED: "WeakValueDictionary[object, Encoder]" = WeakValueDictionary()


class Encoder:
    """Encodes one sentence a run: int8 activations share their scale, so a batch would change the result."""

    def __init__(self, folder: Path) -> None:
        self._graph = open_graph(folder / ENCODER)
        try:
            self.tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
        except Exception as error:  # tokenizers raises the base class
            raise MoodlineError(f"{folder / TOKENIZER} is missing or damaged ({error}).") from None
        self.tokenizer.encode_special_tokens = True  # a typed "</s>" stays text

    def __call__(self, sentence: str) -> NDArray[np.float32]:
        """The states of the sentence's tokens, [1, tokens, encoder width]."""
        ids = np.array([self.tokenizer.encode(sentence).ids or [0]], np.int64)
        words: NDArray[np.float32] = self._graph.run(None, {"ids": ids})[0]
        return words


def shared_encoder(folder: Path) -> Encoder:
    """Versions share one encoder. Loading it again would hold up every thread for as long as that takes."""
    try:
        files = [(folder / name).stat() for name in (ENCODER, TOKENIZER)]
    except OSError:
        return Encoder(folder)  # which says what is missing
    key = ((folder / ENCODER).resolve(), *((file.st_mtime_ns, file.st_size) for file in files))
    return _LOADED.get(key) or _LOADED.setdefault(key, Encoder(folder))

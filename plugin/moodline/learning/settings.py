"""What a training run is asked to do. Free of torch, so that the command line can show its defaults."""

from dataclasses import dataclass
from pathlib import Path

DEFAULT_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


@dataclass(frozen=True, slots=True, kw_only=True)
class Settings:
    """The options of `moodline train`, which describes them."""

    transcripts: tuple[Path, ...]
    output: Path
    validation: tuple[Path, ...] = ()
    real_chats: tuple[Path, ...] = ()
    encoder: str = DEFAULT_ENCODER
    base: Path | None = None
    layers: int | None = None
    epochs: int = 3
    distil_epochs: int = 3
    batch_size: int = 32
    learning_rate: float = 5e-5
    languages: tuple[str, ...] = ()
    name: str | None = None
    seed: int = 0

"""The small files that the voice models are kept in: safetensors, with a format version."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import safetensors
from numpy.typing import NDArray
from safetensors.numpy import save

from moodline.errors import MoodlineError
from moodline.scoring.folder import bundled

FORMAT = 1
Arrays = dict[str, NDArray[Any]]

_library: Any = safetensors  # its stubs leave out its error and its context manager


def shipped(name: str) -> Path:
    return bundled("shipped_tone", "tone") / name


def write_weights(path: Path, kind: str, arrays: Arrays, notes: Mapping[str, str]) -> None:
    contiguous = {name: array.copy() for name, array in arrays.items()}  # safetensors ignores strides
    path.write_bytes(save(contiguous, {"format": str(FORMAT), "kind": kind, **notes}))


def read_weights(path: Path, kind: str) -> tuple[Arrays, dict[str, str]]:
    """The arrays, and the notes that were written with them."""
    try:
        with _library.safe_open(str(path), "numpy") as file:
            notes = file.metadata() or {}
            if notes.get("kind") != kind:
                raise MoodlineError(f"{path} is not a {kind}. Give a file written by `moodline train-tone`.")
            if (version := notes.get("format")) != str(FORMAT):
                raise MoodlineError(f"{path} has format {version}, and this Moodline reads {FORMAT}. Upgrade Moodline.")
            return {name: file.get_tensor(name) for name in file.keys()}, notes  # noqa: SIM118 (it is no dict)
    except (OSError, _library.SafetensorError) as error:
        raise MoodlineError(f"{path} is missing or damaged ({error}). Copy or train the {kind} again.") from None

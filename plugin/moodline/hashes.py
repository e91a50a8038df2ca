"""Hash a file of any size. Python 3.10 lacks hashlib.file_digest."""

import hashlib
from functools import partial
from pathlib import Path
from typing import BinaryIO


def stream_sha256(stream: BinaryIO) -> str:
    hasher = hashlib.sha256()
    for block in iter(partial(stream.read, 1 << 20), b""):
        hasher.update(block)
    return hasher.hexdigest()


def sha256(path: Path) -> str:
    with path.open("rb") as stream:
        return stream_sha256(stream)

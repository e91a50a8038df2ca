"""Where a training run keeps its checkpoints and its unfinished model."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from moodline.errors import MoodlineError
from moodline.hashes import sha256
from moodline.learning.settings import Settings


@dataclass(frozen=True, slots=True)
class Workspace:
    """A folder beside the output. The output itself appears only once the model is whole."""

    output: Path

    @property
    def root(self) -> Path:
        return self.output.with_name(f"{self.output.name}.unfinished")

    @property
    def model(self) -> Path:
        return self.root / "model"

    @contextmanager
    def used(self, settings: Settings, *, resume: bool) -> Iterator[None]:
        """A run that fails leaves the folder behind only if it has a checkpoint to resume from."""
        self._open(settings, resume=resume)
        try:
            yield
        except BaseException:
            if not self._has_checkpoint():
                shutil.rmtree(self.root, ignore_errors=True)
            raise
        self._finish()

    def _has_checkpoint(self) -> bool:
        return any(self.root.glob("*.pt"))

    def _open(self, settings: Settings, *, resume: bool) -> None:
        if self.output.exists() and (not self.output.is_dir() or any(self.output.iterdir())):
            raise MoodlineError(f"{self.output} already exists. Choose another --output, or remove it.")
        files = (*settings.transcripts, *settings.validation, *settings.real_chats)
        run, mark = "\n".join([repr(settings), *map(sha256, files)]), self.root / "run.txt"
        if self._has_checkpoint():
            if not resume:
                raise MoodlineError(f"{self.root} holds an unfinished run. Go on with --resume, or remove that folder.")
            if mark.read_text("utf-8") != run:
                raise MoodlineError(f"{self.root} was started with other options or data. Use those, or remove it.")
        self.model.mkdir(parents=True, exist_ok=True)
        mark.write_text(run, "utf-8")

    def _finish(self) -> None:
        if self.output.exists():
            self.output.rmdir()
        self.model.rename(self.output)
        shutil.rmtree(self.root)

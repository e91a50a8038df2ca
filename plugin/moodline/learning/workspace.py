"""Where a training run keeps its checkpoints and its unfinished model."""

import hashlib
import shutil
from dataclasses import dataclass
from pathlib import Path

from moodline.errors import MoodlineError
from moodline.learning.settings import Settings


def sha256(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            digest.update(block)
    return digest.hexdigest()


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

    def open(self, settings: Settings, *, resume: bool) -> None:
        if self.output.exists() and (not self.output.is_dir() or any(self.output.iterdir())):
            raise MoodlineError(f"{self.output} already exists. Choose another --output, or remove it.")
        files = (*settings.transcripts, *settings.validation, *settings.real_chats)
        run, mark = "\n".join([repr(settings), *map(sha256, files)]), self.root / "run.txt"
        if any(self.root.glob("*.pt")):
            if not resume:
                raise MoodlineError(f"{self.root} holds an unfinished run. Go on with --resume, or remove that folder.")
            if mark.read_text("utf-8") != run:
                raise MoodlineError(f"{self.root} was started with other options or data. Use those, or remove it.")
        self.model.mkdir(parents=True, exist_ok=True)
        mark.write_text(run, "utf-8")

    def finish(self) -> None:
        if self.output.exists():
            self.output.rmdir()
        self.model.rename(self.output)
        shutil.rmtree(self.root)

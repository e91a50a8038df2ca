"""A model folder: where it is, what is in it, and how its graphs are opened."""

import json
import os
import shutil
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import onnxruntime

from moodline.errors import MoodlineError
from moodline.project import is_project

FORMAT = 1
MANIFEST = "model.json"
ENCODER = "encoder/encoder.onnx"
TOKENIZER = "encoder/tokenizer.json"
WEIGHTS = "network/weights.safetensors"


def graph_file(name: str) -> str:
    """Where the export of one block of the network is kept."""
    return f"network/{name}.onnx"


@dataclass(frozen=True, slots=True)
class Shape:
    """The network's sizes. It reads `past` earlier turns closely, and in hindsight `future` later ones."""

    encoder_width: int
    width: int = 128
    hidden: int = 64
    graph_window: int = 4
    past: int = 8
    future: int = 4


@dataclass(frozen=True, slots=True)
class Manifest:
    """`outputs` names what was trained: sentiment, emotion, each dimension, each signal, forecast."""

    name: str
    languages: list[str]
    outputs: list[str]
    encoder: str
    encoder_sha256: str
    shape: Shape

    def write(self, folder: Path) -> None:
        (folder / MANIFEST).write_text(json.dumps({"format": FORMAT, **asdict(self)}, indent=2) + "\n", "utf-8")

    @classmethod
    def read(cls, folder: Path) -> "Manifest":
        path = folder / MANIFEST
        if not path.is_file():
            raise MoodlineError(f"{folder} has no {MANIFEST}. Give a folder written by `moodline train`.")
        try:
            fields = json.loads(path.read_text("utf-8"))
            if (version := fields.pop("format")) == FORMAT:
                return cls(**{**fields, "shape": Shape(**fields["shape"])})
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise MoodlineError(f"{path} is damaged ({error!r}). Copy or train the model again.") from None
        raise MoodlineError(f"{path} has format {version}, and this Moodline reads format {FORMAT}. Upgrade Moodline.")


def resolve(folder: str | Path | None = None) -> Path:
    """The folder that was asked for, else that of this project's active version, else the shipped model's."""
    if folder is not None:
        return Path(folder).expanduser()
    if not is_project():
        return shipped()
    # The one import that points outward. Outside a project, scoring loads nothing of the database.
    from moodline.versions.shelf import active_folder

    return active_folder()


def shipped() -> Path:
    return bundled("shipped", "base")


def bundled(in_wheel: str, in_checkout: str) -> Path:
    """A folder that comes with Moodline: inside a wheel, or in `models/` of a checkout."""
    package = Path(__file__).resolve().parent.parent
    return package / in_wheel if (package / in_wheel).is_dir() else package.parent.parent / "models" / in_checkout


def link_encoder(source: Path, folder: Path) -> None:
    """Give `folder` the encoder of the model in `source`, without a copy where the system allows."""
    encoder, link = (source / ENCODER).parent.resolve(), (folder / ENCODER).parent
    if os.name == "nt":  # Windows lets few users make links
        shutil.copytree(encoder, link)
    else:
        link.symlink_to(encoder, target_is_directory=True)


def open_graph(path: Path) -> Any:
    """An onnxruntime session on one thread. Callers get parallelism by scoring from several threads."""
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 3
    options.enable_mem_pattern = False  # it would keep a plan for every length of text
    try:
        return onnxruntime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])
    except Exception as error:  # onnxruntime's errors share no other base
        raise MoodlineError(f"{path} is missing or damaged ({error}). Copy or train the model again.") from None

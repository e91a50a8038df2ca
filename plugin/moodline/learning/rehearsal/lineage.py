"""The version that a retrain starts from, and the model that its line of versions started from."""

import shutil
from dataclasses import dataclass, replace
from pathlib import Path

from safetensors.torch import load_file

from moodline.errors import MoodlineError
from moodline.learning.export import export_network, load_network
from moodline.learning.network import Network
from moodline.scoring.folder import WEIGHTS, Manifest, link_encoder

ORIGIN = "network/origin.safetensors"


@dataclass(frozen=True, slots=True)
class Lineage:
    """Each version carries its origin's weights, so that many small slips cannot add up unseen."""

    folder: Path
    manifest: Manifest
    previous: Network
    origin: Network

    @classmethod
    def read(cls, folder: Path) -> "Lineage":
        manifest = Manifest.read(folder)
        try:
            previous = origin = load_network(folder)
            if (folder / ORIGIN).exists():
                origin = Network(manifest.shape).eval()
                origin.load_state_dict(load_file(folder / ORIGIN))
        except Exception as error:  # safetensors' errors share no other base
            cause = str(error).splitlines()[0]
            raise MoodlineError(
                f"The weights in {(folder / WEIGHTS).parent} are missing or damaged ({cause}). Copy the model again."
            ) from None
        return cls(folder, manifest, previous, origin)

    def write(self, candidate: Network, name: str, output: Path) -> None:
        """Write the next version. Its manifest comes last, so a folder that has one is whole."""
        output.mkdir(parents=True, exist_ok=True)
        link_encoder(self.folder, output)
        export_network(candidate, output, forecast="forecast" in self.manifest.outputs)
        shutil.copyfile(self.folder / (ORIGIN if (self.folder / ORIGIN).exists() else WEIGHTS), output / ORIGIN)
        replace(self.manifest, name=name).write(output)

"""Versions as model folders on this machine, unpacked from the database when they are first needed."""

import io
import logging
import shutil
import tempfile
import time
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from moodline.errors import StoreError
from moodline.project import make_private
from moodline.scoring.folder import MANIFEST, Manifest, link_encoder, shipped
from moodline.settings import Settings
from moodline.store.database import Database
from moodline.store.tables import digest
from moodline.versions.catalogue import BASE, Catalogue, Version

log = logging.getLogger(__name__)

_KEPT_FOR = 86400


class Shelf:
    def __init__(self, settings: Settings, database: Database | None = None) -> None:
        self.settings, self.database = settings, database or Database(settings)
        self.base = settings.learning.base or shipped()
        self.manifest = Manifest.read(self.base)
        # Each version links to the base's encoder, so two installations cannot share a folder.
        self._place = settings.state / "versions" / digest(f"{self.base} {self.manifest.encoder_sha256}")[:8]
        self._last: Version | None = None

    @contextmanager
    def read(self) -> Iterator[Catalogue]:
        with self.database.read() as connection:
            yield Catalogue(connection, self.manifest)

    @contextmanager
    def write(self) -> Iterator[Catalogue]:
        with self.database.write(alone=True) as connection:
            yield Catalogue(connection, self.manifest)

    def active_folder(self) -> Path:
        if not self.database.exists:
            return self.base
        with self.read() as catalogue:
            chosen = catalogue.chosen()
            folder = self.folder(chosen) if catalogue.fits(chosen) else self.base
            if chosen != self._last and not catalogue.fits(chosen):
                log.warning("%s has another encoder, so the base model serves. Run `moodline retrain`.", chosen.name)
        if chosen != self._last:
            self._last = chosen
            with suppress(OSError):  # only a help for the next start, and only once there are versions
                (self._place / "active").write_text("" if folder == self.base else folder.name)
        return folder

    def active_or_last_folder(self) -> Path:
        """While the database is down, the version that was last seen to be active here."""
        try:
            return self.active_folder()
        except StoreError as error:
            log.warning("Moodline uses the last version that it knew to be active. %s", error)
        with suppress(OSError):
            if ((last := self._place / (self._place / "active").read_text()) / MANIFEST).exists():
                return last
        return self.base

    def folder(self, version: Version) -> Path:
        if version.number == BASE:
            return self.base
        folder = self._place / f"{version.number}-{version.digest}"
        if not folder.exists():
            self._unpack(version, folder)
        return folder

    def _unpack(self, version: Version, folder: Path) -> None:
        make_private(self.settings.state)
        self._place.mkdir(parents=True, exist_ok=True)
        for other in self._place.glob("*/"):
            with suppress(OSError):
                if other.is_dir() and time.time() - other.stat().st_mtime > _KEPT_FOR:
                    shutil.rmtree(other.rename(other.with_suffix(".old")))
        with self.read() as catalogue, tempfile.TemporaryDirectory(dir=self._place) as scratch:
            draft = Path(scratch, "version")
            zipfile.ZipFile(io.BytesIO(catalogue.archive(version))).extractall(draft)
            link_encoder(self.base, draft)
            with suppress(OSError):  # another process was quicker
                draft.rename(folder)


def active_folder(settings: Path | None = None) -> Path:
    shelf = Shelf(Settings.load(settings))
    with closing(shelf.database):
        return shelf.active_or_last_folder()


def pack(folder: Path) -> bytes:
    """A model folder without its encoder."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for path in folder / MANIFEST, *sorted(folder.glob("network/*")):
            archive.write(path, path.relative_to(folder))
    return packed.getvalue()

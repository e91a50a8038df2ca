"""Keep a running process on the active version."""

from moodline.periodic import Periodic
from moodline.scoring.scorer import CACHE_SIZE, Scorer
from moodline.versions.shelf import Shelf

PAUSE = 1


class Follower:
    """`scorer` is replaced by one loaded in the background. A turn under way ends on the one it began with."""

    def __init__(self, shelf: Shelf, cache_size: int = CACHE_SIZE) -> None:
        self._shelf, self._cache_size = shelf, cache_size
        try:
            self._folder = shelf.active_or_last_folder()
        except OSError:  # a full disk has no room to unpack it, which the job logs until it has
            self._folder = shelf.base
        self.scorer = Scorer(self._folder, cache_size)
        self._job = Periodic(self._catch_up, PAUSE, "Moodline stays on its present model version.")

    def stop(self) -> None:
        self._job.stop()

    def _catch_up(self) -> None:
        if (folder := self._shelf.active_folder()) != self._folder:
            scorer = Scorer(folder, self._cache_size)
            scorer.score("A graph's first run is its slowest.")
            self.scorer, self._folder = scorer, folder

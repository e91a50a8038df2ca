"""Start retrains from a server, each in a process of its own, which keeps torch's memory and any crash away from it."""

import subprocess
import sys
import threading
import time
from typing import Any

from moodline.errors import ConflictError, MoodlineError
from moodline.versions import runs
from moodline.versions.retraining import is_due, require_extra, require_ready
from moodline.versions.shelf import Shelf

_PATIENCE = 30


class Launcher:
    def __init__(self, shelf: Shelf) -> None:
        self._shelf, self._starting = shelf, threading.Lock()

    def start(self) -> dict[str, Any]:
        """The run that is now under way, which may have been started before."""
        with self._starting:
            before = runs.last_run(self._shelf.database)
            if before and before["state"] == runs.RUNNING:
                return before
            try:
                require_ready(self._shelf)
            except MoodlineError as error:
                raise error if type(error) is not MoodlineError else ConflictError(str(error)) from None
            process, deadline = self._spawn(), time.monotonic() + _PATIENCE
            while time.monotonic() < deadline:
                has_ended, run = process.poll() is not None, runs.last_run(self._shelf.database)
                if run and not (before and run["seq"] == before["seq"]):
                    return run
                if has_ended:
                    break
                time.sleep(0.1)
            raise ConflictError("The retrain has not started. The service's log says why.")

    def keep_schedule(self) -> None:
        if is_due(self._shelf):
            require_extra()
            self._spawn("--if-due").wait()

    def _spawn(self, *options: str) -> "subprocess.Popen[bytes]":
        settings = self._shelf.settings
        named = ["--settings", str(settings.path.absolute())] if settings.path.exists() else []
        command = [sys.executable, "-m", "moodline", "retrain", "--json", *named, *options]
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
        threading.Thread(target=process.wait, daemon=True).start()
        return process

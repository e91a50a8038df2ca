"""Two Rasa servers and two services as compose.yaml has them, each with a folder of its own."""

import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

from conftest import ROOT, program, write_settings
from moodline.handoff.desk import Desk
from servers import free_port, redis, running
from services import KEY, TOKEN

BOTS, SERVICES = ("bot-1", "bot-2"), ("service-1", "service-2")
CHANNELS = {"rest": None, "socketio": {"session_persistence": True}, "moodline.rasa.MoodChannel": None}


class Fleet(ExitStack):
    """`urls` and `processes` go by the names in BOTS and SERVICES. Each one's output is in `logs`, if given."""

    def __init__(self, folder, model, trackers, settings, logs=None):
        super().__init__()
        self._folder, self._model, self._logs = folder, model, logs
        self._ports = {name: free_port() for name in BOTS + SERVICES}
        self.urls, self.processes = {name: f"http://127.0.0.1:{port}" for name, port in self._ports.items()}, {}
        self._environment = {
            **os.environ,
            "TRACKER_DATABASE_URL": trackers,
            "REDIS_HOST": "127.0.0.1",
            "REDIS_PASSWORD": "password-of-the-tests",
            "MOODLINE_TOKEN": TOKEN,
            "MOODLINE_OPERATOR_KEY": KEY,
        }
        for name in *self.urls, "observer":
            (folder / name).mkdir()
            shutil.copy(ROOT / "deploy/endpoints.yml", folder / name)
            (folder / name / "credentials.yml").write_text(json.dumps(CHANNELS))
            written = write_settings(folder / name, **settings)
        self.desk = Desk(written)

    def start_all(self):
        self.callback(self.desk.database.close)
        self._environment["REDIS_PORT"] = str(self.enter_context(redis(self._environment["REDIS_PASSWORD"])))
        with ThreadPoolExecutor() as threads:
            list(threads.map(self.start, self.urls))

    def start(self, name):
        port, url = self._ports[name], self.urls[name]
        command, probe = [program("moodline"), "serve", "--port", port], f"{url}/health"
        if name in BOTS:
            command = [program("rasa"), "run", "-m", self._model, "-i", "127.0.0.1", "-p", port, "--enable-api"]
            probe = url
        log = self._logs and self.enter_context((self._logs / f"{name}.log").open("a"))
        options = {"cwd": self._folder / name, "env": self._environment, "stdout": log, "stderr": log}
        self.processes[name] = self.enter_context(running(command, probe, **options))

    def kill(self, name):
        process = self.processes.pop(name)
        process.kill()
        process.wait()

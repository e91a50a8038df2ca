"""The examples in the project's Markdown, and a shell that runs them as a reader would."""

import os
import re
import shlex
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from textwrap import dedent
from typing import NamedTuple

from conftest import ROOT
from servers import free_port, running

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md")), *sorted(ROOT.glob("models/**/*.md"))]
# Commands that install, build, start Rasa or need outside corpora. Nothing is sent to another machine, either.
NOT_RUN = re.compile(r"(^|[\s/])(pip|uv|make|docker|rasa) |python (benchmarks|models)/|://(?!127\.0\.0\.1:5056)")
USUAL_PORT = "5056"


class Block(NamedTuple):
    language: str
    code: str

    def commands(self):
        """Each command of a shell block that can run, with the output that a console block shows for it."""
        code = self.code.replace("\\\n", "")
        if self.language == "console":
            pairs = [part.split("\n", 1) for part in re.split(r"^\$ ", code, flags=re.M)[1:]]
        else:
            pairs = [(command, None) for command in _whole_commands(code)]
        bare = [(re.sub(r"(?m)(^| )#( .*)?$", "", command).strip(), shown) for command, shown in pairs]
        return [(command, shown) for command, shown in bare if command and not NOT_RUN.search(command)]


def _whole_commands(code):
    """Lines, joined until bash can parse them, so that a loop or a long quotation stays in one piece."""
    command = ""
    for line in code.splitlines(keepends=True):
        command += line
        if not subprocess.run(["bash", "-n"], input=command, capture_output=True, text=True).stderr:
            yield command
            command = ""
    yield command


def blocks(page):
    found = re.findall(r"^ *```(\w*)\n(.*?)^ *```", page.read_text("utf-8"), re.S | re.M)
    return [Block(language, dedent(code)) for language, code in found]


def shows(shown, printed):
    """Whether `printed` is what a page shows. "…" stands for anything, and numbers may differ between processors."""

    def shape(text):
        return " ".join(re.sub(r"[-+]?\d+(\.\d+)?(e-\d+)?", "0", text).split())

    return re.fullmatch(".*".join(map(re.escape, shape(shown).split("…"))), shape(printed)) is not None


class Shell(ExitStack):
    """Variables and the folder carry over between commands. Those that never end go on until the shell closes."""

    def __init__(self, folder):
        super().__init__()
        self._folder, self._port, self._is_serving = folder, str(free_port()), False
        (folder / ".curlrc").write_text("fail\nsilent\nshow-error\n")
        (folder / ".exports").touch()
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        self._options = {"cwd": folder, "env": {**os.environ, "PATH": path, "CURL_HOME": str(folder)}, "text": True}

    def run(self, command):
        """What the command prints. A call of the service starts it, if the page has not."""
        command = command.replace(USUAL_PORT, self._port)
        if command.startswith("moodline serve"):
            return self._serve(command)
        if command.startswith("moodline handoff watch"):
            return self._watch(command)
        if "curl " in command:
            self._serve("moodline serve")
        done = subprocess.run(self._bash(command), stdin=subprocess.DEVNULL, capture_output=True, **self._options)
        assert done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}"
        return done.stdout

    def _serve(self, command):
        if not self._is_serving:
            serve = self._bash(f"exec {command} --port {self._port} --host 127.0.0.1")
            self.enter_context(running(serve, f"http://127.0.0.1:{self._port}/health", **self._options))
            self._is_serving = True
        return ""

    def _watch(self, command):
        watch = subprocess.Popen(self._bash(f"exec {command}"), stdout=subprocess.PIPE, **self._options)
        self.callback(self.enter_context(watch).kill)
        first = watch.stdout.readline()
        assert first, f"{command} stopped"
        return first

    def _bash(self, command):
        exports = shlex.quote(str(self._folder / ".exports"))
        return ["bash", "-c", f'set -aeo pipefail; . {exports}; cd "$PWD"\n{command}\nexport -p > {exports}']

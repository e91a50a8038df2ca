"""Real servers on loopback, for as long as a test needs them."""

import json
import os
import shutil
import socket
import subprocess
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
import requests


def free_port():
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        return free.getsockname()[1]


def eventually(probe, seconds=20):
    """The first result of `probe` that is true."""
    deadline = time.monotonic() + seconds
    while not (result := probe()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.05)
    return result


@contextmanager
def running(command, url, **options):
    """A process that answers at `url`. It ends by kill -9."""

    def answers():
        assert process.poll() is None, f"{command[0]} stopped"
        with suppress(requests.ConnectionError):
            return requests.get(url, timeout=120).ok

    with subprocess.Popen(list(map(str, command)), **options) as process:
        try:
            eventually(answers, 300)
            yield process
        finally:
            process.kill()


@contextmanager
def receiver(port=0):
    """Keeps the (headers, body) of each POST in `.got`, and answers with `.status`."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            server.got.append((dict(self.headers), self.rfile.read(int(self.headers["content-length"]))))
            self.send_response(server.status)
            self.send_header("location", "/elsewhere")
            self.send_header("content-length", "0")
            self.end_headers()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", port), Handler) as server:
        server.got, server.status, server.url = [], 200, f"http://127.0.0.1:{server.server_port}/"
        server.bodies = lambda: [json.loads(body) for _, body in server.got]
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield server
        server.shutdown()


def needs(program, *folders):
    """A program's path. Without it the test is skipped, but in CI it fails."""
    if found := shutil.which(program, path=os.pathsep.join([*map(str, folders), os.environ["PATH"]])):
        return found
    return (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not installed")


@contextmanager
def redis(password):
    """Yields its port."""
    port = free_port()
    command = [needs("redis-server"), "--bind", "127.0.0.1", "--port", str(port), "--save", "", "--requirepass"]

    def listens():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen([*command, password], stdout=subprocess.DEVNULL) as process:
        try:
            eventually(listens)
            yield port
        finally:
            process.kill()


class Postgres:
    def __init__(self, inside=None):
        self._control = needs("pg_ctl", *Path("/usr/lib/postgresql").glob("*/bin"))
        self.folder, self.port = tempfile.mkdtemp(dir=inside), free_port()
        self._user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
        if self._user:
            shutil.chown(self.folder, self._user)
        self._run("init", "-o", "--auth=trust --username=moodline --encoding=UTF8 --no-sync")

    def start(self):
        self._run("start", "-o", f"-p {self.port} -h 127.0.0.1 -k {self.folder}", "-l", f"{self.folder}/log")

    def stop(self):
        self._run("stop", "-m", "immediate")

    @contextmanager
    def stopped(self):
        self.stop()
        try:
            yield
        finally:
            self.start()

    def new_database(self):
        import psycopg2

        name, url = f"test_{time.time_ns()}", f"postgresql://moodline@127.0.0.1:{self.port}"
        connection = psycopg2.connect(f"{url}/postgres")
        connection.autocommit = True
        connection.cursor().execute(f"CREATE DATABASE {name}")
        connection.close()
        return f"{url}/{name}"

    def _run(self, *arguments):
        command = [self._control, "-D", self.folder, *arguments]
        subprocess.run(command, user=self._user, cwd=self.folder, check=True, stdout=subprocess.DEVNULL)

"""Start the shop's bot and Moodline's service on free loopback ports, and open a web chat and the console."""

import os
import signal
import socket
import subprocess
import sys
import time
import webbrowser
from contextlib import ExitStack, suppress
from pathlib import Path
from urllib.parse import urlencode

import httpx
import typer

from demo.terminal import chat
from moodline.project import kept_secret
from moodline.service.access import OPERATOR_KEY
from moodline.settings import Settings
from moodline.store.database import Database


def free_port(wanted: int) -> int:
    with suppress(OSError), socket.create_server(("127.0.0.1", wanted)):
        return wanted
    with socket.create_server(("127.0.0.1", 0)) as any_free:
        return any_free.getsockname()[1]


def start(stack: ExitStack, program: str, *arguments: object) -> subprocess.Popen:
    log = stack.enter_context(Path(f"{program}.log").open("w"))  # noqa: SIM115
    command = [str(Path(sys.executable).with_name(program)), *map(str, arguments)]
    process = stack.enter_context(subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log))
    stack.callback(process.terminate)
    return process


def wait_for(url: str, process: subprocess.Popen) -> None:
    while process.poll() is None:
        with suppress(httpx.TransportError):
            if httpx.get(url).is_success:
                return
        time.sleep(0.3)
    sys.exit(f"A server stopped. See {Path(process.args[0]).name}.log in {Path.cwd()}.")


def main() -> None:
    os.environ["RASA_TELEMETRY_ENABLED"] = "false"
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    settings, bot_port, console_port = Settings.load(), free_port(5005), free_port(5056)
    web_chat, console = f"http://127.0.0.1:{bot_port}/webhooks/chat", f"http://127.0.0.1:{console_port}/"
    typer.echo("Starting the bot and the console. This takes about half a minute.")
    with ExitStack() as stack, suppress(KeyboardInterrupt):
        options = ["-m", sys.argv[1], "--credentials", "demo/credentials.yml", "-i", "127.0.0.1", "-p", bot_port]
        bot = start(stack, "rasa", "run", *options)
        wait_for(console, start(stack, "moodline", "serve", "--port", console_port))
        wait_for(web_chat, bot)
        signing_in = f"{console}#/queue?{urlencode({'key': kept_secret(settings.state, *OPERATOR_KEY)})}"
        typer.echo(f"Console:  {signing_in}\nWeb chat: {web_chat}")
        typer.echo("Sign in to the console under any name, then get annoyed in the web chat, or here. Ctrl-C leaves.")
        if sys.stdin.isatty():
            for page in signing_in, web_chat:
                webbrowser.open(page)
        if not chat(web_chat, Database(settings)) and not sys.stdin.isatty():
            bot.wait()  # started without input, for the browser alone


main()

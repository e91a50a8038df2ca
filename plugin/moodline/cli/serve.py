"""moodline serve"""

import logging
import os
import socket
from typing import Annotated

import typer

from moodline.cli.call import quieten_transformers
from moodline.cli.options import SettingsFile
from moodline.errors import MoodlineError


def serve(
    port: Annotated[int, typer.Option(min=1, max=65535, help="The port to listen on.")] = 5056,
    host: Annotated[str, typer.Option(help="The address to listen on. Put TLS in front of any other.")] = "127.0.0.1",
    settings: SettingsFile = None,
) -> None:
    """Serve the HTTP API and the operators' console."""
    import uvicorn

    from moodline.service.access import OPERATOR_KEY, TOKEN
    from moodline.service.app import create_app
    from moodline.service.service import Service
    from moodline.settings import Settings

    quieten_transformers()
    logging.basicConfig(format="%(asctime)s %(levelname)s %(name)s: %(message)s")
    service = Service(Settings.load(settings))
    try:
        listening = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise MoodlineError(f"Cannot listen on {host}:{port}: {error.strerror}. Use another --port.") from None
    listening.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    typer.echo(f"Console and API: http://{f'[{host}]' if ':' in host else host}:{port}/")
    for title, (name, variable) in ("Operators' key", OPERATOR_KEY), ("Bots' token", TOKEN):
        typer.echo(f"{title}: in {variable if os.environ.get(variable) else service.settings.state / name}")
    # No access log: its URLs hold conversation ids, which are often phone numbers.
    config = uvicorn.Config(
        create_app(service), log_config=None, access_log=False, ws="none", timeout_graceful_shutdown=10
    )
    uvicorn.Server(config).run([listening])

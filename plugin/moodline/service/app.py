"""The ASGI application. The event loop only moves bytes: parsing, scoring and the database run on threads."""

import asyncio
import errno
import io
import json
import logging
import tempfile
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import asynccontextmanager
from pathlib import Path
from typing import IO, Any

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.requests import Request as Http
from starlette.responses import FileResponse, Response
from starlette.routing import Route

from moodline.errors import ConflictError, MoodlineError, NotFoundError, StoreError, without_text
from moodline.scoring.parallel import cores
from moodline.scoring.prompt import warm_up
from moodline.service.access import ForbiddenError, UnknownCallerError
from moodline.service.operations import DESCRIPTION, NotJsonError, Operation, operations
from moodline.service.service import FieldError, Request, Service
from moodline.upkeep import start_upkeep

log = logging.getLogger(__name__)

MAX_BODY = 1_000_000
MAX_FILE = 500_000_000
MAX_WAIT = 10
CONSOLE = Path(__file__).with_name("console")
_MEDIA_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_HEADERS = {"cache-control": "no-store", "x-content-type-options": "nosniff"}
_PAGE_HEADERS = {
    **_HEADERS,
    "content-security-policy": "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "referrer-policy": "same-origin",
}


class TooLargeError(MoodlineError):
    """The body is past the limit."""


_STATUSES = {
    NotJsonError: 400,
    UnknownCallerError: 401,
    ForbiddenError: 403,
    NotFoundError: 404,
    ConflictError: 409,
    TooLargeError: 413,
    StoreError: 503,
}
Endpoint = Callable[[Http], Awaitable[Response]]


def create_app(service: Service) -> Starlette:
    counts = {"scoring": cores(), "store": 16, "voice": 1, "health": 1}
    threads = {work: ThreadPoolExecutor(count) for work, count in counts.items()}

    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        jobs = start_upkeep(service.desk)
        threads["scoring"].submit(warm_up, service.scorer)
        yield
        service.follower.stop()
        for job in jobs:
            job.stop()

    by_path: dict[str, dict[str, Operation]] = {}
    for operation in operations():
        by_path.setdefault(operation.path, {})[operation.method] = operation
    routes = [
        *(Route(path, _endpoint(service, own, threads), methods=list(own)) for path, own in by_path.items()),
        *(Route(f"/console/{file.name}", _page(file)) for file in CONSOLE.iterdir()),
        Route("/", _page(CONSOLE / "index.html")),
        Route("/openapi.json", lambda _: _json(DESCRIPTION)),
    ]
    return Starlette(routes=routes, lifespan=lifespan, exception_handlers={HTTPException: _unrouted})


def _endpoint(service: Service, methods: dict[str, Operation], threads: dict[str, ThreadPoolExecutor]) -> Endpoint:
    async def endpoint(request: Http) -> Response:
        operation, began = methods["GET" if request.method == "HEAD" else request.method], time.perf_counter()

        try:
            operator = service.access.check(request.headers, operation.roles)
            with tempfile.TemporaryFile() if operation.takes_file else io.BytesIO() as body:
                await _receive(request, body, MAX_FILE if operation.takes_file else MAX_BODY)
                arguments = service, operation, operator, body, request.query_params
                answer = threads[operation.work].submit(_answer, *arguments)
                response = await (_unless_stuck(answer) if operation.work == "store" else asyncio.wrap_future(answer))
        except Exception as error:
            response = _refusal(operation, error)
        service.meters.observe(operation.name, response.status_code, time.perf_counter() - began)
        return response

    return endpoint


async def _unless_stuck(answer: Future[Response]) -> Response:
    """A database that hangs takes every thread. Requests must not pile up behind it for as long as that lasts."""
    watched = asyncio.wrap_future(answer)
    await asyncio.wait([watched], timeout=MAX_WAIT)
    if answer.cancel():
        raise StoreError(f"The database has kept this request waiting for {MAX_WAIT} s.")
    return await watched


async def _receive(request: Http, body: IO[bytes], limit: int) -> None:
    if int(request.headers.get("content-length", 0)) <= limit:
        async for chunk in request.stream():
            body.write(chunk)
            if body.tell() > limit:
                break
        else:
            body.seek(0)
            return
    raise TooLargeError(f"The body is larger than the limit of {limit:,} bytes.")


def _answer(
    service: Service, operation: Operation, operator: str | None, body: Any, query: Mapping[str, str]
) -> Response:
    result = operation.handler(Request(service, operation.fields(body, query), operator, body))
    return result if isinstance(result, Response) else _json(result, operation.status)


def _refusal(operation: Operation, error: Exception) -> Response:
    if isinstance(error, ClientDisconnect):
        return _json({"error": "The request was cut off."}, 400)
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        error = StoreError("The service's disk is full.")
    if not isinstance(error, MoodlineError):
        log.error("%s failed. %s", operation.name, without_text(error))
        return _json({"error": "Moodline failed. Its log says why."}, 500)
    status = _STATUSES.get(type(error), 422)
    headers = {401: {"www-authenticate": "Bearer"}, 503: {"retry-after": "2"}}.get(status)
    return _json(
        {"error": str(error), **({"field": error.field} if isinstance(error, FieldError) else {})}, status, headers
    )


def _unrouted(_: Http, error: Any) -> Response:
    return _json({"error": f"{error.detail}. /openapi.json lists the operations."}, error.status_code, error.headers)


def _json(content: Any, status: int = 200, headers: dict[str, str] | None = None) -> Response:
    return Response(json.dumps(content), status, {**_HEADERS, **(headers or {})}, "application/json")


def _page(file: Path) -> Endpoint:
    async def endpoint(_: Http) -> Response:
        return FileResponse(file, headers=_PAGE_HEADERS, media_type=_MEDIA_TYPES[file.suffix])

    return endpoint

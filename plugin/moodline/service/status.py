"""Health and metrics."""

from typing import Any

from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.responses import Response

from moodline.service.service import Request


def health(request: Request) -> dict[str, Any]:
    is_up = request.service.pulse.is_up()
    status = {"status": "ok", "database": "up"} if is_up else {"status": "degraded", "database": "down"}
    return {**status, "model": request.service.scorer.manifest.name}


def metrics(request: Request) -> Response:
    return Response(generate_latest(request.service.meters.registry), media_type=CONTENT_TYPE_LATEST)

"""Health and metrics."""

from typing import Any

from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.responses import Response

from moodline.errors import StoreError
from moodline.service.service import Call


def health(call: Call) -> dict[str, Any]:
    try:
        call.service.desk.standing("")
        status = {"status": "ok", "database": "up"}
    except StoreError:
        status = {"status": "degraded", "database": "down"}
    return {**status, "model": call.service.scorer.manifest.name}


def metrics(call: Call) -> Response:
    return Response(generate_latest(call.service.meters.registry), media_type=CONTENT_TYPE_LATEST)

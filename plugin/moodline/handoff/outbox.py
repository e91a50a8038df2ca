"""Webhooks to the builder's helpdesk: stored with the change that they report, and sent until they are accepted."""

import asyncio
import base64
import binascii
import hmac
import json
import logging
import time
from datetime import datetime, timezone
from functools import cache
from ssl import SSLContext
from typing import Any

import sqlalchemy as sa

from moodline.errors import MoodlineError
from moodline.logged import LoggedTurn
from moodline.project import kept_secret
from moodline.settings import Settings
from moodline.store.database import Connection, Database, insert_new
from moodline.store.losses import WEBHOOKS, count_loss
from moodline.store.tables import digest, outbox
from moodline.store.turns import session_turns

log = logging.getLogger(__name__)

TRANSCRIPT = 200
TIMEOUT = 10
GIVE_UP_AFTER = 3 * 86400
LONGEST_PAUSE = 600
# Nobody else tries a webhook for this long after an attempt begins, so a killed sender's is taken up again.
LEASE = TIMEOUT + 5
_PREFIX = "whsec_"


def announce(
    connection: Connection, kind: str, conversation: str, key: str, upto: LoggedTurn | None = None, **data: Any
) -> None:
    """Queue a webhook with the transcript and the forecast. The same `kind` and `key` are queued only once."""
    turns = session_turns(connection, conversation, TRANSCRIPT, upto)
    mood = next((turn.mood.to_dict() for turn in reversed(turns) if turn.mood), {})
    body = {
        "type": kind,
        "timestamp": datetime.now(timezone.utc).isoformat(timespec="seconds"),
        "data": {
            "conversation": conversation,
            **data,
            "forecast": mood.get("forecast"),
            "transcript": [turn.to_dict() for turn in turns],
        },
    }
    name, now = f"msg_{digest(json.dumps([kind, conversation, key]))}", time.time()
    row = {"id": name, "conversation": conversation, "time": now, "body": json.dumps(body), "due": now, "attempts": 0}
    insert_new(connection, outbox, row)


def count_due(connection: Connection, tried: int = 0) -> int:
    """The webhooks not yet accepted, or those of them that were `tried` at least so often."""
    query = sa.select(sa.func.count()).where(outbox.c.due.is_not(None), outbox.c.attempts >= tried)
    return int(connection.execute(query).scalar())


def signing_key(settings: Settings) -> bytes:
    secret = kept_secret(settings.state, "webhook-secret", "MOODLINE_WEBHOOK_SECRET", _PREFIX)
    try:
        return base64.b64decode(secret.removeprefix(_PREFIX), validate=True)
    except binascii.Error:
        raise MoodlineError(
            f"The webhook secret must be {_PREFIX} and then base64, as from `openssl rand -base64 24`."
        ) from None


def send_due(database: Database, settings: Settings) -> None:
    """Try the webhooks that are due, oldest first, until one fails."""
    while True:
        with database.read() as connection:
            query = sa.select(outbox).where(outbox.c.due <= time.time()).order_by(outbox.c.due).limit(1)
            row = connection.execute(query).first()
        if row is None:
            return
        key = signing_key(settings)
        this = outbox.update().where(outbox.c.id == row.id)
        with database.write() as connection:
            claim = this.where(outbox.c.due == row.due).values(due=time.time() + LEASE, attempts=row.attempts + 1)
            if not connection.execute(claim).rowcount:
                continue
        failure = _post(str(settings.handoff.webhook), row.id, row.body.encode(), key)
        retry = failure and time.time() - row.time < GIVE_UP_AFTER
        with database.write() as connection:
            pause = min(2 ** min(row.attempts, 20), LONGEST_PAUSE)
            connection.execute(this.values({"due": time.time() + pause} if retry else {"due": None, "body": None}))
            if failure and not retry:
                count_loss(connection, WEBHOOKS, 1)
        if failure:
            log.warning("Webhook %s failed (%s), and %s.", row.id, failure, "will be retried" if retry else "is lost")
            return


def _post(url: str, name: str, body: bytes, key: bytes) -> str | None:
    """Why the attempt failed, if it did. The reason leaves out the URL, which may hold a secret."""
    import httpx

    now = str(int(time.time()))
    signature = base64.b64encode(hmac.digest(key, f"{name}.{now}.".encode() + body, "sha256")).decode()
    headers = {
        "content-type": "application/json",
        "webhook-id": name,
        "webhook-timestamp": now,
        "webhook-signature": f"v1,{signature}",
    }

    async def attempt() -> str | None:
        client = httpx.AsyncClient(verify=_certificates(), timeout=None, follow_redirects=False)
        async with client, client.stream("POST", url, content=body, headers=headers) as sent:
            return None if sent.is_success else f"status {sent.status_code}"

    try:
        # httpx's own timeout is for each read, and would wait for ever on a helpdesk that answers drop by drop.
        return asyncio.run(asyncio.wait_for(attempt(), TIMEOUT))
    except (httpx.HTTPError, httpx.InvalidURL, asyncio.TimeoutError) as error:
        return type(error).__name__


@cache
def _certificates() -> SSLContext:
    """Reading them takes longer than sending a webhook."""
    import httpx

    return httpx.create_ssl_context()

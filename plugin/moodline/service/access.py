"""Who is calling. There is no cookie, so a browser has no credential that another site could borrow."""

import hmac
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import urlsplit

from itsdangerous import BadData, URLSafeTimedSerializer

from moodline.errors import MoodlineError
from moodline.handoff.presence import operator_name
from moodline.project import kept_secret

BOT = "bot"
OPERATOR = "operator"
TOKEN = ("token", "MOODLINE_TOKEN")
OPERATOR_KEY = ("operator-key", "MOODLINE_OPERATOR_KEY")
SESSION = 12 * 3600


class UnknownCallerError(MoodlineError):
    """No valid token or key."""


class ForbiddenError(MoodlineError):
    """A known caller who may not do this."""


class Access:
    def __init__(self, state: Path) -> None:
        self._token, self._key = kept_secret(state, *TOKEN), kept_secret(state, *OPERATOR_KEY)
        if self._token == self._key:
            raise MoodlineError("The bots' token and the operators' key must differ, or any bot could sign in.")
        self._sessions = URLSafeTimedSerializer(self._key, "moodline session")

    def sign_in(self, name: str, key: str) -> str:
        if not _same(key.strip(), self._key):
            raise UnknownCallerError("That is not the operators' key.")
        return self._sessions.dumps(operator_name(name))

    def check(self, headers: Mapping[str, str], roles: set[str]) -> str | None:
        """The operator's name, or None for a bot and where no `roles` are asked for."""
        if _is_cross_site(headers):
            raise ForbiddenError("Requests from other sites are refused.")
        if not roles:
            return None
        scheme, _, token = headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer":
            raise UnknownCallerError('Send a token, in the header "Authorization: Bearer TOKEN".')
        name = None if _same(token.strip(), self._token) else self._operator(token.strip())
        if (OPERATOR if name else BOT) not in roles:
            raise ForbiddenError("This is for bots." if name else "This is for operators, who sign in at /v1/session.")
        return name

    def _operator(self, token: str) -> str:
        try:
            return str(self._sessions.loads(token, max_age=SESSION))
        except BadData:
            raise UnknownCallerError("The token is wrong, or has expired.") from None


def _same(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), secret.encode(errors="replace"))


def _is_cross_site(headers: Mapping[str, str]) -> bool:
    if site := headers.get("sec-fetch-site"):
        return site not in ("same-origin", "none")
    try:
        return "origin" in headers and urlsplit(headers["origin"]).netloc != headers.get("host")
    except ValueError:
        return True

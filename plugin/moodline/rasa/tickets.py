"""Make Rasa's Redis lock store safe for two servers that want the same conversation at the same moment.

It reads a conversation's tickets, changes them and writes them back, so one server can erase the other's ticket. Rasa
then drops that message. MoodChannel takes these locks too, and must not cost a customer their answer.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import cache, wraps
from typing import Any

from rasa.core.lock_store import RedisLockStore

# A change takes well under a millisecond. This is for a server that dies in the middle of one.
_LIFETIME = 1


@cache
def make_atomic() -> None:
    for name in "issue_ticket", "update_lock", "cleanup":
        setattr(RedisLockStore, name, _one_at_a_time(getattr(RedisLockStore, name)))


def _one_at_a_time(change: Callable[..., Any]) -> Callable[..., Any]:
    from redis import ResponseError

    @wraps(change)
    def changing(store: RedisLockStore, conversation_id: str, *arguments: Any, **options: Any) -> Any:
        key, is_ours = f"{store.key_prefix}moodline-changing:{conversation_id}", False
        with suppress(ResponseError):  # Redis refuses the key, and Rasa goes on as it would alone
            is_ours = store.red.lock(key, _LIFETIME, sleep=0.001, blocking_timeout=_LIFETIME).acquire()
        try:
            return change(store, conversation_id, *arguments, **options)
        finally:
            if is_ours:
                store.red.delete(key)  # the lock's own release needs Lua, which a Redis may forbid

    return changing

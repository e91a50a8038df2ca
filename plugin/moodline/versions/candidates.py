"""The stored turns that are most worth a label."""

import sqlalchemy as sa

from moodline.logged import LoggedTurn
from moodline.masking import SECRET
from moodline.review import Candidate, review_order
from moodline.store.database import Connection
from moodline.store.tables import corrections, turns
from moodline.store.turns import newest_turns

CONSIDERED = 2000


def worth_reviewing(connection: Connection, limit: int) -> list[tuple[str, LoggedTurn]]:
    """Among the newest scored turns that were never labelled."""
    labelled = sa.exists().where(corrections.c.conversation == turns.c.conversation, corrections.c.turn == turns.c.id)
    newest = newest_turns(connection, CONSIDERED, turns.c.score.is_not(None), turns.c.text != SECRET, ~labelled)
    candidates = [Candidate(name, turn.text, turn.mood) for name, turn in newest if turn.mood]
    return [newest[place] for place in review_order(candidates, limit)]

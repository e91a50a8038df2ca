"""moodline forget"""

import typer

from moodline.cli.options import Conversation, SettingsFile
from moodline.cli.stored import open_desk
from moodline.errors import StoreError


def forget(conversation: Conversation, settings: SettingsFile = None) -> None:
    """Erase a conversation everywhere in Moodline, with its corrections."""
    from moodline.store.erasure import OUT_OF_REACH

    rows, scrubbed = open_desk(settings).forget(conversation)
    erased = [f"{table} {count}" for table, count in rows.items() if count]
    typer.echo(f"Erased: {', '.join(erased)}." if erased else "Nothing was stored under this id.")
    typer.echo("\n".join(["Moodline cannot reach:", *(f"- {place}" for place in OUT_OF_REACH)]))
    if not scrubbed:
        raise StoreError(
            "Another program is reading the database, so the erased text is still in SQLite's files. A running bot or "
            "service overwrites it once that program is done. To be sure, close it and run this again."
        )

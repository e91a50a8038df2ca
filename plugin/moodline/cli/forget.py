"""moodline forget"""

import typer

from moodline.cli.options import Conversation, SettingsFile
from moodline.cli.stored import open_desk


def forget(conversation: Conversation, settings: SettingsFile = None) -> None:
    """Erase a conversation everywhere in Moodline, with its corrections."""
    from moodline.store.erasure import OUT_OF_REACH

    erased = [f"{table} {count}" for table, count in open_desk(settings).forget(conversation).items() if count]
    typer.echo(f"Erased: {', '.join(erased)}." if erased else "Nothing was stored under this id.")
    typer.echo("\n".join(["Moodline cannot reach:", *(f"- {place}" for place in OUT_OF_REACH)]))

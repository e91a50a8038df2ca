"""The work that no request asks for. Any number of processes may do it at once."""

from moodline.handoff.desk import Desk
from moodline.handoff.outbox import send_due
from moodline.periodic import Periodic
from moodline.store.erasure import Scrubber, expire
from moodline.versions.launcher import Launcher
from moodline.versions.shelf import Shelf


def start_upkeep(desk: Desk) -> list[Periodic]:
    settings, database = desk.settings, desk.database
    jobs = [
        Periodic(desk.sweep, 1, "Moodline cannot look for customers who are left waiting."),
        Periodic(lambda: expire(database, settings.store.keep), 3600, "Moodline cannot erase old conversations."),
    ]
    if database.is_sqlite:
        jobs.append(Periodic(Scrubber(database).run, 5, "Moodline cannot overwrite erased text."))
    if settings.handoff.webhook and not settings.shadow:
        jobs.append(Periodic(lambda: send_due(database, settings), 0.5, "Moodline cannot send webhooks."))
    if every := settings.learning.every:
        launcher = Launcher(Shelf(settings, database))
        jobs.append(Periodic(launcher.keep_schedule, min(every, 60), "Moodline cannot retrain on its schedule."))
    return jobs

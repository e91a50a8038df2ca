"""Read transcripts: JSON Lines, JSON, CSV, Rasa's tracker JSON and plain text."""

from moodline.transcripts.files import read_all, read_transcripts
from moodline.transcripts.record import Record

__all__ = ["Record", "read_all", "read_transcripts"]

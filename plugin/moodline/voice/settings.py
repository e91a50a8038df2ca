"""Names that the command line shows without loading a model."""

DEFAULT_WHISPER = "openai/whisper-base"
BY_ORDER = ("first", "second")
BY_CHANNEL = ("left", "right")

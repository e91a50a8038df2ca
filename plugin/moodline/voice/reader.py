"""The CallReader: a recording in, a conversation out."""

import threading
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from moodline.conversation import AGENT, CUSTOMER
from moodline.errors import MoodlineError
from moodline.voice.audio import Recording, Source, Span, cut, mix, read_audio
from moodline.voice.call import Call, CallTurn
from moodline.voice.channels import speech_by_channel
from moodline.voice.roles import guess_customer
from moodline.voice.settings import BY_CHANNEL, BY_ORDER, DEFAULT_WHISPER
from moodline.voice.speakers import tell_apart
from moodline.voice.speech import NO_SPEECH, SpeechFinder
from moodline.voice.timbre import Timbre
from moodline.voice.tone import ToneHead, ToneReader
from moodline.voice.transcription import Speech, Transcriber
from moodline.voice.whisper import Whisper

_LONGEST_PAUSE, _LONGEST_TURN = 3.0, 30.0


class Speaker(NamedTuple):
    """`channel` is left or right, or None if the speaker was found by voice."""

    speech: Speech
    channel: str | None


class _Stretch(NamedTuple):
    span: Span
    speaker: int
    text: str


class CallReader:
    """Load it once. Threads may share it: they take turns, since one call already uses every core."""

    def __init__(self, whisper: Whisper, tones: ToneReader | None) -> None:
        self._finder, self._timbre, self._transcriber = SpeechFinder(), Timbre.load(), Transcriber(whisper)
        self._tones = tones
        self._lock = threading.Lock()

    @classmethod
    def load(cls, whisper: str = DEFAULT_WHISPER, *, tone: bool = True, head: str | Path | None = None) -> "CallReader":
        """`head` is a file from `moodline train-tone`. Without `tone`, no head is loaded and no turn gets a tone."""
        loaded, model = ToneHead.load(head) if tone else None, Whisper(whisper)
        return cls(model, ToneReader(loaded, model) if loaded else None)

    def read(
        self,
        source: Source,
        *,
        customer: str | None = None,
        speakers: int | None = None,
        language: str | None = None,
        tone: bool = True,
    ) -> Call:
        """Read a path or a binary file. The customer, speakers and language are found if not given."""
        if customer not in (None, *BY_ORDER, *BY_CHANNEL):
            raise MoodlineError(f"the customer must be one of {', '.join(BY_ORDER + BY_CHANNEL)}.")
        if speakers not in (None, 1, 2):
            raise MoodlineError("the number of speakers must be 1 or 2.")
        if language is not None:
            self._transcriber.check(language)
        with self._lock:
            recording = read_audio(source)
            found = self.separate(recording, 1 if customer in BY_CHANNEL else speakers)
            if customer in BY_CHANNEL and not found[0].channel:
                raise MoodlineError("the speakers share a channel, so give the customer as first or second.")
            texts, language = self._transcriber.transcribe([speaker.speech for speaker in found], language)
            found, texts = _with_words(found, texts)
            place = _place_of(customer, found) if customer else guess_customer([list(own.values()) for own in texts])
            groups = _grouped(texts)
            turns = [_turn(group, CUSTOMER if group[0].speaker == place else AGENT) for group in groups]
            if tone and self._tones and place is not None:
                spans = ([stretch.span for stretch in group] for group in groups if group[0].speaker == place)
                voices = self._tones.follow(cut(found[place].speech.samples, own) for own in spans)
                turns = [replace(turn, voice=next(voices)) if turn.speaker == CUSTOMER else turn for turn in turns]
        name = None if place is None else found[place].channel or BY_ORDER[place]
        return Call(tuple(turns), round(recording.seconds, 2), language, name, _warnings(recording, found, place))

    def separate(self, recording: Recording, speakers: int | None = None) -> list[Speaker]:
        """Who speaks when: by channel if each has its own, and otherwise by voice."""
        channels = recording.channels
        by_channel = speech_by_channel(channels[0], channels[1], self._finder) if len(channels) == 2 else None
        if by_channel is None:
            samples = mix(channels)
            heard = [Speaker(Speech(samples, self._finder.find(samples)), None)]
        else:
            heard = [Speaker(Speech(channels[i], by_channel[i]), name) for i, name in enumerate(BY_CHANNEL)]
        if not (heard := [speaker for speaker in heard if speaker.speech.spans]):
            raise MoodlineError(NO_SPEECH)
        if len(heard) == 1:
            samples, spans = heard[0].speech
            if len(voices := tell_apart(samples, spans, self._timbre, speakers)) > 1:
                return [Speaker(Speech(samples, own), None) for own in voices]
        return heard


def _with_words(
    speakers: Sequence[Speaker], texts: Sequence[dict[Span, str]]
) -> tuple[list[Speaker], list[dict[Span, str]]]:
    """The speakers who said something, the first to do so first."""
    places = sorted((place for place, own in enumerate(texts) if own), key=lambda place: min(texts[place]))
    if not places:
        raise MoodlineError(NO_SPEECH)
    return [speakers[place] for place in places], [texts[place] for place in places]


def _place_of(customer: str, speakers: Sequence[Speaker]) -> int | None:
    return next((i for i, speaker in enumerate(speakers) if customer in (speaker.channel, BY_ORDER[i])), None)


def _grouped(texts: Sequence[dict[Span, str]]) -> list[list[_Stretch]]:
    """Turns. One ends when the other speaker takes over, but not at an "uh-huh" that its speaker talks through."""
    turns: list[list[_Stretch]] = []
    latest: dict[int, list[_Stretch]] = {}
    for stretch in sorted(_Stretch(span, i, text) for i, own in enumerate(texts) for span, text in own.items()):
        own, span = latest.get(stretch.speaker), stretch.span
        if (
            own
            and max(turn[-1].span.end for turn in latest.values()) == own[-1].span.end
            and span.start - own[-1].span.end <= _LONGEST_PAUSE
            and span.end - own[0].span.start <= _LONGEST_TURN
        ):
            own.append(stretch)
        else:
            turns.append([stretch])
            latest[stretch.speaker] = turns[-1]
    return turns


def _turn(group: Sequence[_Stretch], role: str) -> CallTurn:
    text = "".join(stretch.text for stretch in group).strip()
    return CallTurn(role, text, round(group[0].span.start, 2), round(group[-1].span.end, 2))


def _warnings(recording: Recording, speakers: Sequence[Speaker], customer: int | None) -> tuple[str, ...]:
    warnings = []
    if recording.damaged:
        warnings.append(f"The file is damaged or cut off. Only its first {recording.seconds:.0f} seconds were read.")
    if len(speakers) == 1:
        warnings.append(f"Only one speaker was found, and taken as the {AGENT if customer is None else CUSTOMER}.")
    return tuple(warnings)

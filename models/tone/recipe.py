"""Train the shipped tone head and timbre model from DATA/open/speech."""

import argparse
import csv
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import soxr
import torch
from scipy.linalg import eigh

from moodline.conversation import TONES
from moodline.voice.audio import RATE, cut, read_audio
from moodline.voice.speech import SpeechFinder
from moodline.voice.telephone import over_the_phone
from moodline.voice.timbre import SHIPPED_TIMBRE, Timbre
from moodline.voice.tone import SHIPPED_HEAD, ToneHead, speech_of
from moodline.voice.tone_training import Clip, ToneTrainer
from moodline.voice.whisper import Whisper

# Harper Valley's callers, in groups whose calls share no speaker with any others. The benchmark reports on the rest.
TRAINING_CALLERS = {"44": "a", "17": "b", "60": "b", "33": "c"}
FALSE_ALARMS = {"discontent": 0.08, "anger": 0.02}
# Boredom and sadness count as calm. Without them, any slow, low voice is heard as discontent.
TONE_OF = {"neutral": "calm", "boredom": "calm", "sadness": "calm", "disgust": "discontent", "anger": "anger"}
SPEEDS = (0.85, 0.92, 1, 1.08, 1.17)
WINDOW, STEP, KEPT = 12, 8, 256


def rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8") as lines:
        return list(csv.DictReader(lines))


def emodb(speech: Path, folder: str) -> Iterator[tuple[dict[str, str], np.ndarray]]:
    finder = SpeechFinder()
    for row in rows(speech / folder / "clips.csv"):
        yield row, speech_of(speech / folder / row["file"], finder)


def tone_clips(speech: Path) -> Iterator[Clip]:
    """Only EmoDB's two-second cuts: disgust has no whole clips, so length would give it away."""
    acted = [(row, found) for row, found in emodb(speech, "emodb-2s") if row["emotion"] in TONE_OF]
    counts = Counter(row["emotion"] for row, _ in acted)
    for row, found in acted:
        for _ in range(round(counts["anger"] / counts[row["emotion"]])):  # more lines for the rarer emotions
            yield Clip(found, TONE_OF[row["emotion"]], row["speaker"])
    finder = SpeechFinder()
    for call in rows(speech / "harper-valley/calls.csv"):
        if call["caller"] in TRAINING_CALLERS:
            for samples in read_audio(speech / "harper-valley" / call["file"]).channels:
                for span in finder.find(samples):
                    yield Clip(cut(samples, [span]), "calm", TRAINING_CALLERS[call["caller"]], weight=6)


def tone_head(whisper: Whisper, speech: Path) -> ToneHead:
    """A middle layer and a heavy penalty carry over to other recordings; upper layers learn EmoDB's ten sentences.

    The only English and the only real lines here are calm, so the head leans to calm on both. It is leant back
    until it mistakes FALSE_ALARMS of the speech in calls that it has not heard.
    """
    trainer = ToneTrainer(whisper, copies=3, layers=(4,), penalty=1000)
    data = trainer.encode(tone_clips(speech))
    folds = (data.speakers == group for group in sorted(set(TRAINING_CALLERS.values())))
    unheard = np.log(np.concatenate([trainer.fit(data.rows(~held)).shares(data.features[held]) for held in folds]))
    lean = [
        np.quantile(unheard[:, 0] - unheard[:, place], FALSE_ALARMS.get(tone, 0)) for place, tone in enumerate(TONES)
    ]
    head = trainer.fit(data)
    return replace(head, bias=head.bias + np.array(lean, np.float32))


def timbre(whisper: Whisper, speech: Path) -> Timbre:
    """Each actor at each speed is one speaker, with all seven emotions as that speaker's own variation."""
    first, second = whisper.model.model.encoder.conv1, whisper.model.model.encoder.conv2
    convolutions = (part.detach() for layer in (first, second) for part in (layer.weight, layer.bias))
    plain = Timbre(*convolutions, torch.eye(2 * whisper.width))
    clips = {row["file"]: (row, found) for folder in ("emodb-2s", "emodb") for row, found in emodb(speech, folder)}
    windows = {}
    for row, found in clips.values():
        for speed in SPEEDS:
            blocks = plain.blocks(over_the_phone(soxr.resample(found, RATE, RATE * speed)))
            means = [blocks[start : start + WINDOW].mean(0) for start in range(0, max(len(blocks) - STEP, 1), STEP)]
            windows.setdefault((row["speaker"], speed), []).extend(means)
    scale = np.concatenate(list(windows.values())).std(0)
    scale += 0.1 * scale.mean()
    speakers = [np.array(own, np.float64) / scale for own in windows.values()]
    within = np.cov(np.concatenate([own - own.mean(0) for own in speakers]).T)
    # Fifty voices span too few directions, so a share of all variation is taken to lie between speakers too.
    between = np.cov(np.array([own.mean(0) for own in speakers]).T) + 0.1 * within
    ratios, directions = eigh(between, within + 0.01 * np.eye(len(scale)))
    ratios, directions = ratios[-KEPT:], directions[:, -KEPT:]
    discriminant = directions * np.sqrt(ratios / (ratios + 1)) / scale[:, None]
    return replace(plain, discriminant=torch.from_numpy(discriminant).float())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="The corpora's folder.")
    parser.add_argument("--output", type=Path, default=Path(__file__).parent, help="The folder to write to.")
    arguments = parser.parse_args()
    whisper, speech = Whisper("openai/whisper-base"), arguments.data / "open/speech"
    timbre(whisper, speech).save(arguments.output / SHIPPED_TIMBRE)
    tone_head(whisper, speech).save(arguments.output / SHIPPED_HEAD)


if __name__ == "__main__":
    main()

"""The project's own corpus: old samples to rehearse, and a regression set that is never trained on."""

import json
from dataclasses import dataclass
from pathlib import Path

from moodline.errors import MoodlineError
from moodline.learning.examples import Example, to_examples
from moodline.learning.rehearsal.scenarios import REGRESSION_PERCENT, bucket
from moodline.scoring.folder import bundled
from moodline.transcripts import Record


@dataclass(frozen=True, slots=True)
class Corpus:
    """A run draws only some of the `old` conversations, so they stay lines of JSON until then."""

    old: list[str]
    regression: list[Example]

    @classmethod
    def read(cls) -> "Corpus":
        folder = corpus_folder()
        files = [*sorted(folder.glob("*.jsonl")), *sorted(folder.glob("recoveries/*.jsonl"))]
        if not files:
            raise MoodlineError(f"{folder} lacks the corpus that retraining rehearses. Install Moodline again.")
        old, regression = [], []
        for path in files:
            with path.open(encoding="utf-8") as lines:
                for line in lines:
                    if bucket(json.loads(line)["scenario"]) < REGRESSION_PERCENT:
                        regression.append(parse(line))
                    else:
                        old.append(line)
        return cls(old, regression)


def corpus_folder() -> Path:
    return bundled("corpus", "corpus")


def parse(line: str) -> Example:
    return to_examples(Record.of(json.loads(line), "the project's corpus"))[0]

"""Show where a model is wrong on the validation data, to decide what to write next. It reads no test split."""

import argparse
import random
from collections import defaultdict
from pathlib import Path

from moodline import Scorer
from moodline.evaluation import evaluate, judge
from moodline.transcripts import Record
from sources import read

DEVELOPMENT = ("airline.all", "ewect.test", "umsab.test", "dfrustration.test")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path, required=True, help="the folder that prepare.py wrote")
    parser.add_argument("--data", type=Path, help="the folder that holds research/, to add its even lines")
    parser.add_argument("--model", type=Path)
    parser.add_argument("--errors", nargs="*", default=[], metavar="GROUP", help="groups whose errors to print")
    arguments = parser.parse_args()

    groups = defaultdict(list)
    for fields in read(arguments.work / "validation.jsonl"):
        if "kind" in fields:
            turns = len(fields["turns"])
            groups["own lone" if turns == 1 else "own short" if turns < 6 else "own chats"].append(fields)
        else:
            groups[fields["id"].split("/")[0]].append(fields)
    for name in DEVELOPMENT if arguments.data else ():
        for fields in list(read(arguments.data / "research" / f"{name}.jsonl"))[1::2]:  # lines 2, 4, 6 and so on
            groups[f"{name.split('.')[0]} {fields['language']}"].append(fields)

    scorer = Scorer.load(arguments.model)
    for name, group in groups.items():
        records = [Record.of(fields, name) for fields in group]
        turns = list(judge(scorer, records))
        if not any(turn.labels.polarity for turn in turns):
            continue
        report = evaluate(turns)
        polarity, emotions = report["polarity"], report.get("emotions", {"macro_f1": 0})
        print(
            f"{name:16} macro-F1 {100 * polarity['macro_f1']:.1f}  emotions {100 * emotions['macro_f1']:.1f}  "
            f"calibration error {report['calibration']['error']:.3f}  {polarity['confusion']}"
        )
        if name in arguments.errors:
            wrong = [turn for turn in turns if turn.labels.polarity not in (None, turn.mood.polarity)]
            for turn in random.Random(0).sample(wrong, min(len(wrong), 60)):
                said = records[turn.conversation].turns[: turn.place + 1][-3:]
                print(
                    f"    {turn.labels.polarity}, scored {turn.mood.score:+.2f}:",
                    " | ".join(t.text[:160] for t in said),
                )


if __name__ == "__main__":
    main()

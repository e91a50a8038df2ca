#!/usr/bin/env bash
# Train the shipped model: build.sh DATA WORK [--without CORPUS...]. Run it again to resume.
set -euo pipefail
data=$1 work=$2
python "$(dirname "$0")/prepare.py" --data "$data" --work "$work" "${@:3}"
common=(--validation "$work/calibration.jsonl" --real-chats "$work/real-chats.jsonl" --batch-size 512 --seed 0 --resume)

[ -d "$work/distilled" ] || moodline train "$work/training.jsonl" "${common[@]}" \
    --encoder "$work/paraphrase-multilingual-MiniLM-L12-v2" --languages en,it,zh,de,es,fr,pt \
    --epochs 4 --learning-rate 1.2e-4 --layers 6 --distil-epochs 5 --output "$work/distilled"

# The small network alone learns the long way from anger to thanks, which is otherwise taken for sarcasm.
moodline train "$work/training.jsonl" "$work/recoveries.jsonl" "${common[@]}" \
    --from "$work/distilled" --epochs 1 --name base-1 --output "$work/base"

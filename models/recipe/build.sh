#!/usr/bin/env bash
# Train the shipped model: build.sh DATA WORK [--without CORPUS...]. Run it again to resume.
set -euo pipefail
data=$1 work=$2
python "$(dirname "$0")/prepare.py" --data "$data" --work "$work" "${@:3}"
moodline train "$work/training.jsonl" \
    --validation "$work/calibration.jsonl" --real-chats "$work/real-chats.jsonl" \
    --encoder "$work/paraphrase-multilingual-MiniLM-L12-v2" --languages en,it,zh,de,es,fr,pt \
    --epochs 4 --layers 6 --distil-epochs 5 --batch-size 512 --learning-rate 1.2e-4 --seed 0 \
    --name base-1 --output "$work/base" --resume

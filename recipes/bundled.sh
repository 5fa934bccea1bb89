#!/usr/bin/env bash
# Trains the bundled checkpoint into runs/mixed. Run it again to go on after a stop.
#   recipes/bundled.sh CORPORA
set -euo pipefail
recipes=$(dirname "$0")

python "$recipes/bundled_data.py" "${1:?Name the folder that holds the five corpora.}" data
for stage in news mixed; do
    if [ ! -f "runs/$stage/training.json" ]; then
        accelerate launch -m differsum.train --recipe "$recipes/$stage.yaml" --output_dir "runs/$stage" \
            --resume_from_checkpoint latest
    fi
done

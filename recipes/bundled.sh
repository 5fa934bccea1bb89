#!/usr/bin/env bash
# Trains the bundled checkpoint into runs/search. Run it again to go on after a stop.
#   recipes/bundled.sh CORPORA
set -euo pipefail
recipes=$(dirname "$0")
corpora=${1:?Name the folder that holds the corpora.}

python "$recipes/bundled_data.py" "$corpora" data
for stage in broad real picks; do
    python "$recipes/structured_data.py" "$corpora" data "$stage"
done
python "$recipes/search_data.py" "$corpora" data
for stage in news mixed broad real picks search; do
    if [ ! -f "runs/$stage/training.json" ]; then
        accelerate launch -m differsum.train --recipe "$recipes/$stage.yaml" --output_dir "runs/$stage" \
            --resume_from_checkpoint latest
    fi
done

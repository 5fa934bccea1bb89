#!/usr/bin/env bash
# Trains each named recipe that is not yet done, in turn, into runs/, and exports the last one's graphs.
set -euo pipefail

for stage in "$@"; do
    if [ ! -f "runs/$stage/training.json" ]; then
        accelerate launch -m differsum.train --recipe "$(dirname "$0")/$stage.yaml" --output_dir "runs/$stage" \
            --resume_from_checkpoint latest
    fi
done
differsum export "runs/$stage"

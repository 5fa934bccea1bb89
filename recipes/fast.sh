#!/usr/bin/env bash
# Trains the fast checkpoint into runs/fast_search. Run it again to go on after a stop.
#   recipes/fast.sh CORPORA
set -euo pipefail
recipes=$(dirname "$0")
corpora=${1:?Name the folder that holds the corpora.}

[ -f runs/small_encoder/tokenizer.json ] || python "$recipes/small_encoder.py" "$corpora" runs/small_encoder
for stage in fast_broad fast_real; do
    python "$recipes/fast_data.py" "$corpora" data "$stage"
done
python "$recipes/search_data.py" "$corpora" data
"$recipes/stages.sh" fast_broad fast_real fast_search

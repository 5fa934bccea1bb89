#!/usr/bin/env bash
# Trains the default checkpoint into runs/search. Run it again to go on after a stop.
#   recipes/bundled.sh CORPORA
set -euo pipefail
recipes=$(dirname "$0")
corpora=${1:?Name the folder that holds the corpora.}

python "$recipes/bundled_data.py" "$corpora" data
for stage in broad real picks; do
    python "$recipes/structured_data.py" "$corpora" data "$stage"
done
python "$recipes/search_data.py" "$corpora" data
"$recipes/stages.sh" news mixed broad real picks search

#!/usr/bin/env bash
# Scores a model folder on one split of every corpus, and saves the reports in its card.
#   benchmarks/corpora.sh differsum/checkpoint CORPORA test
set -euo pipefail
model=${1:?Name a model folder.} corpora=${2:?Name the folder that holds the corpora.} split=${3:?Name a split.}

score() { differsum evaluate --model "$model" --dataset_name "$corpora/$1" --data_name "${1##*/}" --split "$split" --save "${@:2}"; }

score real_documents --file_column file --picks --num_sentences 4 --group_column kind
score real_documents --file_column file --picks
score cnndm --selection coverage
[ "$split" != test ] || score breadth/realsumm --selection coverage
score cnndm_raw --lexrank
score elife --lexrank --num_sentences 6
score scisummnet --lexrank --num_sentences 6
score qmsum --lexrank --num_sentences 10
score ectsum --lexrank --num_sentences 2
score billsum --lexrank --num_sentences 7

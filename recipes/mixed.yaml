# The second stage of the default checkpoint: news, papers and meetings, each at its full length.
extends: news.yaml
model_name_or_path: runs/news
dataset_name: data/mixed
weight_column: weight
learning_rate: 1.0e-4
head_learning_rate: 4.0e-4
num_warmup_steps: 60
undo_share: 0.4  # gives up a little on these corpora, to do better on kinds of text that it has not seen
mixed_precision: bf16  # on a CPU without bf16 instructions, "no" is much faster
eval_steps: 800
checkpointing_steps: 50

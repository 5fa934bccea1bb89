# The fifth stage of the default checkpoint: the real files again, now far outweighing the rest.
extends: real.yaml
model_name_or_path: runs/real
dataset_name: data/picks
learning_rate: 7.0e-5
head_learning_rate: 2.0e-4
num_warmup_steps: 20
undo_share: 0.45  # keeps the gain on real files, and most of the ROUGE

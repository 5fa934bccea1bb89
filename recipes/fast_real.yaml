# The second stage of the fast checkpoint: real files among some of the rest, with the default checkpoint as a teacher.
extends: fast_broad.yaml
model_name_or_path: runs/fast_broad
score_teacher: default
dataset_name: data/fast_real
config_overrides:
  int8_on_cpu: true
num_train_epochs: 1
learning_rate: 6.0e-4
head_learning_rate: 8.0e-4
undo_share: 0.3  # keeps the gain on real files, and most of the ROUGE
num_warmup_steps: 30
eval_steps: null

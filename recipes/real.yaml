# The fourth stage of the default checkpoint: real files with a reader's picks, among some of what came before.
extends: broad.yaml
model_name_or_path: runs/broad
dataset_name: data/real
file_column: file
picks: true
config_overrides:
  selection: reader
  layout_gist: true
learning_rate: 8.0e-5
head_learning_rate: 3.0e-4
num_warmup_steps: 30
eval_steps: 700

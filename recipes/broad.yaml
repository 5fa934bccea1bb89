# The third stage of the default checkpoint: it gains the structure inputs, and learns them on many kinds of text.
extends: mixed.yaml
model_name_or_path: runs/mixed
dataset_name: data/broad
embedding_teacher: sentence-transformers/all-MiniLM-L6-v2
config_overrides:
  reads_structure: true
  coverage_loss_weight: 2.0
learning_rate: 1.2e-4
head_learning_rate: 5.0e-4
undo_share: null
eval_steps: 400

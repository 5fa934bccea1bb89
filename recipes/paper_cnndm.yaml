# Jia et al. (2021) on CNN/DailyMail. The paper trained for two days on two 32 GB V100s:
#   accelerate launch --num_processes 2 train_accelerate.py --recipe recipes/paper_cnndm.yaml --output_dir runs/cnndm
# "Ours" marks a value that the paper does not give; docs/study.md has the reasons.
model_name_or_path: albert/albert-xxlarge-v2
dataset_name: abisee/cnn_dailymail
dataset_config_name: 3.0.0
max_source_tokens: 800
labels: soft
config_overrides:
  reads_structure: false
  window_size: 800  # one window a document, on a grown position table
  pooling: weighted
  sentence_features: false
  document_layers: 2  # ours
  use_amplifier: true
  gain: mlp  # ours
  num_iterations: 4
  class_weighted: true
  coverage_head: false
  selection: trigram
  summary_sentences: 3  # ours
max_train_steps: 100000
num_warmup_steps: 10000
gradient_accumulation_steps: 4  # the paper has 2; with half the batch, an update is the same and fits in 32 GB
weight_decay: 0.0  # Adam, with betas of 0.9 and 0.999
per_device_train_batch_size: 4  # ours, as is all that follows
learning_rate: 1.0e-5
head_learning_rate: 1.0e-4
lr_scheduler_type: linear
mixed_precision: fp16
eval_steps: 2000
checkpointing_steps: 1000

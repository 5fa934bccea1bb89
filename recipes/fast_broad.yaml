# The first stage of the fast checkpoint: every corpus, several times. fast.sh runs all the stages.
model_name_or_path: runs/small_encoder
embedding_teacher: runs/small_encoder
# Words that training never shows then stay beside their translations, and the search can share them.
frozen_parameters: ["encoder.embeddings.word_embeddings.*"]
config_overrides:
  layout_gist: true
  coverage_hidden_size: 96
  coverage_loss_weight: 3.0
dataset_name: data/fast_broad
file_column: file
picks: true
weight_column: weight
num_train_epochs: 3
per_device_train_batch_size: 16
learning_rate: 1.5e-3
head_learning_rate: 1.5e-3
weight_decay: 0.05
mixed_precision: bf16  # on a CPU without bf16 instructions, "no" is much faster
num_warmup_steps: 200
eval_steps: 1800
checkpointing_steps: 600
save_dtype: float16

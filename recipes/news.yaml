# The first stage of the default checkpoint; bundled.sh runs all six.
model_name_or_path: sentence-transformers/all-MiniLM-L6-v2
encoder_layers: 4  # of six: a third less work, in training and in use
encoder_dropout: 0.0  # one pass cannot overfit, and attention without dropout is fused
frozen_parameters: ["encoder.embeddings.*", "encoder.encoder.layer.0.*"]
config_overrides:
  reads_structure: false
  int8_on_cpu: true  # docs/results.md measures what it costs
dataset_name: data/news
labels: expected
max_eval_samples: 300
num_train_epochs: 1
per_device_train_batch_size: 8
learning_rate: 1.5e-4
head_learning_rate: 6.0e-4
num_warmup_steps: 100
eval_steps: 500
checkpointing_steps: 100
save_dtype: float16

# The package's default model, under the budget that every run of the study gets.
model_name_or_path: sentence-transformers/all-MiniLM-L6-v2
encoder_layers: 4
encoder_dropout: 0.0
frozen_parameters: ["encoder.embeddings.*", "encoder.encoder.layer.0.*"]
max_source_tokens: 800
max_train_samples: 3000
max_eval_samples: 16  # there is one checkpoint, so nothing is chosen by it
num_train_epochs: 1
per_device_train_batch_size: 8
learning_rate: 1.5e-4
head_learning_rate: 6.0e-4
mixed_precision: bf16  # on a CPU without bf16 instructions, "no" is much faster
config_overrides:
  reads_structure: false  # the corpus has none

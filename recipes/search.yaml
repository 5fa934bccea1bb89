# The last stage of the default checkpoint: it gains a search for queries. Its summaries do not change.
model_name_or_path: runs/picks
search_encoder: sentence-transformers/all-MiniLM-L6-v2
config_overrides:
  english_only: true
dataset_name: data/search
file_column: file
questions_column: questions
weight_column: weight
num_train_epochs: 6
per_device_train_batch_size: 16
head_learning_rate: 2.0e-3
weight_decay: 0.1
save_dtype: float16

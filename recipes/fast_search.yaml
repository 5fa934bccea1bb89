# The last stage of the fast checkpoint: it gains a search for queries. Its summaries do not change.
extends: search.yaml
model_name_or_path: runs/fast_real
search_encoder: runs/small_encoder
config_overrides:
  english_only: false

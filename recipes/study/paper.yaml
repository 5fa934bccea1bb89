# The paper's network, labels and loss. The encoder, its windows and the schedule are the budget's.
extends: default.yaml
labels: soft
config_overrides:
  sentence_features: false
  class_weighted: true
  coverage_head: false

extends: paper.yaml
config_overrides: {num_iterations: 1}

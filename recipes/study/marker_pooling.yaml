extends: paper.yaml
config_overrides: {pooling: marker}

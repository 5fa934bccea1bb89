extends: paper.yaml
config_overrides: {gain: linear}

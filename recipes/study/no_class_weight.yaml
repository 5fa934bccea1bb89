extends: paper.yaml
config_overrides: {class_weighted: false}

extends: paper.yaml
config_overrides: {use_amplifier: false}

extends: default.yaml
config_overrides: {use_amplifier: false}

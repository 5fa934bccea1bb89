extends: paper.yaml
seed: 1

extends: paper.yaml
seed: 2

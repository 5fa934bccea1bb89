extends: paper.yaml
labels: hard

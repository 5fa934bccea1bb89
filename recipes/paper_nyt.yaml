# Jia et al. (2021) on the New York Times corpus, which needs a licence from the LDC:
#   accelerate launch --num_processes 2 train_accelerate.py --recipe recipes/paper_nyt.yaml --output_dir runs/nyt
extends: paper_cnndm.yaml
dataset_name: nyt:data/nyt_corpus  # the folder as distributed
dataset_config_name: null

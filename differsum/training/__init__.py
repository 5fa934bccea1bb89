"""The parts that `train_accelerate.py` is built from."""

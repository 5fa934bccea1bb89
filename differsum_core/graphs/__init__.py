"""Runs a checkpoint without torch, from the ONNX graphs that `differsum export` adds to its folder."""

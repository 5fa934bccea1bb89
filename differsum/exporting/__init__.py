"""`differsum export`: ONNX graphs of a checkpoint, made from its torch model."""

"""The fast path: tokenizers, onnxruntime and numpy."""

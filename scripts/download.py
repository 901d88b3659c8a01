"""Downloads published models into the Hub's cache, and prints where each is. usage: download MODEL..."""

import json
import sys

from huggingface_hub import snapshot_download

# Copies in other formats and precisions are large, and add nothing.
WANTED = ["*.json", "*.txt", "*.md", "*.model", "*.jinja", "model.safetensors", "onnx/model_quantized.onnx"]

if __name__ == "__main__":
    for name in sys.argv[1:]:
        print(json.dumps(snapshot_download(name, allow_patterns=WANTED)))

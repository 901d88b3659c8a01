"""usage: python -m download OWNER/NAME FOLDER    A model of the Hub, with its weights as safetensors only."""

import shutil
import sys

from huggingface_hub import snapshot_download

if __name__ == "__main__":
    name, folder = sys.argv[1:]
    shutil.copytree(snapshot_download(name, allow_patterns=["*.json", "*.txt", "*.safetensors"]), folder)

"""usage: python -m accuracy.vllm.judge FILE. Reads a JSON list of questions, and adds their answers to FILE."""

import gc
import json
import logging
import sys
import warnings

from .verdict import judge


def main(file: str) -> None:
    warnings.simplefilter("ignore")
    logging.disable()
    with open(file, "a") as answers:
        for question in json.load(sys.stdin):
            # Each collection would otherwise walk through all that vLLM has imported.
            gc.collect()
            gc.freeze()
            print(json.dumps(judge(**question)), file=answers, flush=True)


main(*sys.argv[1:])

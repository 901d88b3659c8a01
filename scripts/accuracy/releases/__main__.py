"""Runs the jobs on standard input, each in its own release. ask.js describes them.

Importing torch takes longer than most jobs, so it is done once, and each release is a fork.
"""

import gc
import importlib
import json
import logging
import os
import signal
import sys
import warnings
from contextlib import suppress
from multiprocessing import connection, get_context
from pathlib import Path
from typing import Any

import torch

from .outputs import attempt

# What every release imports and none pins. The last two do not import beside an old numpy.
SHARED = ["torch._dynamo", "torchvision", "scipy.optimize", "sklearn.metrics"]
MAX_SECONDS = 900
MAX_FORKS = 4


def answer(task: dict[str, Any]) -> Any:
    # Outside the attempt: a release that does not import says nothing of the folder.
    module = importlib.import_module(f"{__package__}.{task['recipe']['kind']}s")
    torch.manual_seed(0)
    with torch.no_grad():
        return attempt(lambda: getattr(module, task["action"])(task["recipe"], Path(task["folder"])))


def run(job: dict[str, Any]) -> None:
    signal.alarm(MAX_SECONDS)
    sys.path[:0] = job["packages"]
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    for task in job["tasks"]:
        Path(task["record"]).write_text(json.dumps(answer(task)))


def main() -> None:
    logging.disable()
    warnings.simplefilter("ignore")
    for name in SHARED:
        with suppress(ImportError, AttributeError):
            importlib.import_module(name)
    gc.freeze()
    running: list[Any] = []
    for job in json.load(sys.stdin):
        if len(running) >= min(MAX_FORKS, os.cpu_count() or 1):
            ended = connection.wait([fork.sentinel for fork in running])
            running = [fork for fork in running if fork.sentinel not in ended]
        running.append(get_context("fork").Process(target=run, args=[job], name=job["name"]))
        running[-1].start()
    for fork in running:
        fork.join()


if __name__ == "__main__":
    main()

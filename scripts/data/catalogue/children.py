"""Runs work in forked children, so that each starts from the same state and none can exhaust the machine."""

import gc
import os
import resource
import sys
import traceback
from collections.abc import Callable, Iterable, Iterator

MOST_BYTES = 8 * 1024**3
MOST_CPU_SECONDS = 300


def _start(work: Callable[[str], None], name: str) -> int:
    if child := os.fork():
        return child
    status = 0
    try:
        for kind, most in ((resource.RLIMIT_AS, MOST_BYTES), (resource.RLIMIT_CPU, MOST_CPU_SECONDS)):
            hard = resource.getrlimit(kind)[1]
            resource.setrlimit(kind, (most if hard == resource.RLIM_INFINITY else min(most, hard), hard))
        gc.set_threshold(100_000)  # A child is short-lived, and collecting would take a fifth of its time.
        work(name)
    except SystemExit as refusal:
        print(refusal, file=sys.stderr)
        status = 1
    except BaseException:
        traceback.print_exc()
        status = 1
    finally:
        sys.stdout.flush()
        os._exit(status)


def in_children(work: Callable[[str], None], names: Iterable[str], jobs: int = 1) -> Iterator[str]:
    """Yields the names for which the work failed."""
    running: dict[int, str] = {}
    waiting = list(names)
    while waiting or running:
        if waiting and len(running) < jobs:
            name = waiting.pop(0)
            running[_start(work, name)] = name
            continue
        child, status = os.wait()
        if (finished := running.pop(child, None)) and status:
            yield finished

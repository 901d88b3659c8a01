"""The `shard-lint` command."""

import os
import signal
import subprocess
import sys

from ._node import CannotRunError, command


def main() -> int:
    try:
        argv = [*command(), *sys.argv[1:]]
    except CannotRunError as error:
        print(error, file=sys.stderr)
        return 2
    if sys.platform == "win32":
        # Windows cannot replace a process. Ctrl+C reaches Node too, which decides the status.
        signal.signal(signal.SIGINT, lambda *_: None)
        return subprocess.call(argv)
    os.execv(argv[0], argv)


if __name__ == "__main__":
    sys.exit(main())

"""Regenerates the catalogue, or some of its entries, or makes an entry for a class of your own."""

import argparse
import os
import sys
from pathlib import Path

ROOT = Path(__file__).parents[3]
# The libraries iterate over sets, whose order decides what is drawn next; and some default configs would ask the Hub.
ENVIRONMENT = {"PYTHONHASHSEED": "0", "HF_HUB_OFFLINE": "1"}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="npm run data -- catalogue", description=__doc__)
    add = parser.add_argument
    add("types", nargs="*", metavar="TYPE", help="a model type of transformers or a class of diffusers (default: all)")
    add("--out", type=Path, metavar="DIR", help="where to write the entries (default: data/catalogue/)")
    add("--jobs", type=int, default=1, metavar="N", help="how many entries to make at once (default: 1)")
    add("--cache", type=Path, default=ROOT / ".build/catalogue", metavar="DIR", help="keeps the entries that are done")
    add("--class", dest="classes", action="append", metavar="FILE:CLASS", help="your own class, whose code is run")
    add("--config", type=Path, metavar="FILE", help="a config.json for --class, if its default config does not build")
    arguments = parser.parse_args()
    if arguments.jobs < 1:
        parser.error("--jobs must be at least 1")
    if arguments.classes and (arguments.types or not arguments.out):
        parser.error("--class needs --out, and takes no TYPE")
    if arguments.config and not arguments.classes:
        parser.error("--config is for --class")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    if not ENVIRONMENT.items() <= os.environ.items():
        os.execve(sys.executable, sys.orig_argv, os.environ | ENVIRONMENT)

    from .generate import regenerate, warm_up
    from .store import Store
    from .user_classes import write_user_entry

    warm_up()
    store = Store(arguments.cache)
    if arguments.classes:
        return write_user_entry(store, arguments.classes, arguments.config, arguments.out)
    return regenerate(store, arguments.types, arguments.out or ROOT / "data/catalogue", arguments.jobs)


sys.exit(main())

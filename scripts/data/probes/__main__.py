"""usage: python -m data.probes MODULE    Gives the JSON on standard input to the module's `ask`."""

import contextlib
import importlib
import json
import sys
import warnings
from pathlib import Path

SCRIPTS = Path(__file__).parents[2]

warnings.simplefilter("ignore")
# Importing some models prints.
with contextlib.redirect_stdout(sys.stderr):
    answer = importlib.import_module(f"data.probes.{sys.argv[1]}").ask(json.load(sys.stdin))
# The answer is kept until one of these changes. A lazy module would import something to answer `getattr`.
files = (getattr(module, "__dict__", {}).get("__file__") for module in list(sys.modules.values()))
paths = [Path(file) for file in [__file__, *files] if isinstance(file, str)]
sources = sorted({str(path.relative_to(SCRIPTS)) for path in paths if path.is_relative_to(SCRIPTS)})
print(json.dumps({"answer": answer, "sources": sources}))

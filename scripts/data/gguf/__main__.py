"""usage: python -m data.gguf NAME...    Prints a line for each architecture named, or for `names` or `templates`."""

import json
import sys
import tempfile
from pathlib import Path

from .architecture import Learner
from .formulas import DERIVED
from .harness import Harness
from .templates import template_facts
from .vocabulary import file_types, vocabulary_facts

with tempfile.TemporaryDirectory() as folder:
    harness = Harness(Path(folder))
    for name in sys.argv[1:]:
        if name == "names":
            names = {"fileTypes": file_types(harness), "sizes": DERIVED, "modules": harness.modules()}
            print(json.dumps(vocabulary_facts(harness) | names))
        elif name == "templates":
            print(json.dumps(template_facts(harness)))
        else:
            print(json.dumps(Learner(harness, name).learn()))

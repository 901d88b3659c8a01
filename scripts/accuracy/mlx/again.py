"""usage: python -m accuracy.mlx.again FOLDER    Judges the cases on standard input anew."""

import json
import sys
from pathlib import Path

from .folder import judge

for case in json.load(sys.stdin):
    print(json.dumps(case | judge(Path(sys.argv[1], case["folder"]), case["reference"])))

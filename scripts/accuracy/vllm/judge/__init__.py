"""What the real vLLM makes of a folder, on one pretended GPU.

- loads: every parameter is filled. A part that is left out whole, such as an unused head, is no fault.
- fails: a step raises.
- wrong: a parameter is left empty or partly so; a tensor is cut to fit, dropped from a layer in use or taken from a
stray file; or an adapter's tensor reaches no layer.
- unjudged: a step needs a real GPU or an optional package.
"""

import importlib

importlib.import_module("data.vllm")  # It must come before vllm.

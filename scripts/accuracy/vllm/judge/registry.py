"""usage: python -m accuracy.vllm.judge.registry. Prints the classes that vLLM has, or once had, as a JSON list."""

import json

from vllm.model_executor.models import registry

print(json.dumps(sorted({*registry._VLLM_MODELS, *registry._PREVIOUSLY_SUPPORTED_MODELS})))

"""usage: python -m bench.vllm_load FOLDER    What `vllm serve` does up to loaded weights, on the CPU."""

import sys

from data.vllm import engine

# isort: split
from vllm.model_executor.model_loader import get_model_loader

config = engine.engine_config(sys.argv[1])
engine.start_front_end(config)
with engine.worker(config):
    get_model_loader(config.load_config).load_weights(engine.build(config), config.model_config)

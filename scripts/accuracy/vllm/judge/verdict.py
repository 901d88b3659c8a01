"""Takes a folder through the engine's steps, in the engine's order."""

import traceback
from pathlib import Path
from typing import Any, Literal, NotRequired, TypedDict

from data.vllm import engine

from .adapters import adapter_faults
from .faults import faults_of
from .kernels import post_process

SECONDS_A_FOLDER = 120


class Answer(TypedDict):
    verdict: Literal["loads", "fails", "wrong", "unjudged"]
    message: str
    step: NotRequired[str]
    place: NotRequired[str]


class Start:
    """One start of the engine. `step` is the one that it has come to."""

    step = "config"

    def faults(self, folder: str, adapter: str | None, flags: dict[str, Any]) -> list[str]:
        config = engine.engine_config(folder, **({"enable_lora": True} if adapter else {}) | flags)
        self.step = "front end"
        engine.start_front_end(config)
        self.step = "build"
        with engine.worker(config):
            model = engine.build(config)
            self.step = "weights"
            found = faults_of(engine.load(config, model), model, config, Path(folder))
            self.step = "post-processing"
            post_process(model, config)
            if adapter:
                self.step = "adapter"
                found += adapter_faults(model, config, adapter)
        return found


def judge(folder: str, adapter: str | None = None, flags: dict[str, Any] | None = None) -> Answer:
    start = Start()
    try:
        with engine.time_limit(SECONDS_A_FOLDER):
            faults = start.faults(folder, adapter, flags or {})
    except Exception as error:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        # A server may have an optional package that this environment has not.
        is_ours = engine.is_fault_of_rig(error) or isinstance(error, ImportError)
        return {
            "verdict": "unjudged" if is_ours else "fails",
            "message": " ".join(f"{type(error).__name__}: {error}".split())[:400],
            "step": start.step,
            "place": f"{frame.filename.rpartition('site-packages/')[2]}:{frame.lineno}",
        }
    return {"verdict": "wrong" if faults else "loads", "message": "; ".join(faults)}

"""Goes through every name that a release has registered, and every class of which there is a sample.

A class is `unservable` only for an error that no config would cure: it is not admitted, the backend cannot wrap it, or
its head has no place. Any other failure, such as a need for a GPU, leaves it unknown, and the log gives the reason.
"""

import contextlib
import gc
import itertools
import multiprocessing
import re
import sys
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from typing import Any

import transformers
from vllm.model_executor.models import registry

from . import declared, engine
from .learn import class_facts, learn
from .serving import NotLoaded, serving
from .subject import Json

REGISTERED = registry.ModelRegistry.models
_SECONDS_A_CLASS = 600
_BATCH = 40
_WARM_UP = ("Qwen3MoeForCausalLM", "Qwen2_5_VLForConditionalGeneration", "SmolLM3ForCausalLM")
_GENERATOR = re.compile(r"(ForCausalLM|ForConditionalGeneration|LMHeadModel)$")
_NOT_ADMITTED = re.compile("are not supported for now|was supported in vLLM until|is not supported in-tree")
_NOT_BUILT = re.compile(
    r"Argument \w+ not found in the forward method|Unrecognized configuration class .* for this kind of AutoModel"
    r"|Layer 0 does not dispatch through the Transformers attention interface"
)
_NO_PLACE = re.compile(r"There is no module or parameter named '(\w+)'")


@contextlib.contextmanager
def _trying(name: str) -> Iterator[None]:
    """Of a class that fails, no more is known than was found before."""
    try:
        with engine.time_limit(_SECONDS_A_CLASS):
            yield
    except Exception as error:
        print(f"{name} is not learnt: {error.__cause__ or error!r}"[:200].splitlines()[0], file=sys.stderr)


def _generator_of(name: str) -> str:
    return re.sub("Model$", "ForCausalLM", name)


def _generator_sample(name: str, samples: Json) -> Json:
    """Some base models are registered as generators, and so take a generator's checkpoint."""
    sample: Json = samples.get(_generator_of(name)) or samples[name]
    return {**sample, "config": sample["config"] | {"architectures": [name]}}


def registered_row(name: str, samples: Json) -> Json:
    row: Json = {}
    with _trying(name):
        cls = REGISTERED[name].load_model_cls()
        row = class_facts(cls) | {"pooling": declared.is_pooling(cls)}
        if name in samples:
            sample = samples[name] if row["pooling"] else _generator_sample(name, samples)
            with serving(sample) as served:
                row = learn(sample, served)
    return row


def _lacks_head(error: NotLoaded, sample: Json) -> bool:
    """Every spelling is refused, and the first for a module beside the base model."""
    refused = _NO_PLACE.search(str(error.loads[0].error))
    heads = {name.split(".")[0] for name in sample["built"]} - {sample["prefix"]}
    has_base = any(name.startswith(f"{sample['prefix']}.") for name in sample["built"])
    return bool(refused and has_base and refused[1] in heads and all(each.error for each in error.loads))


def _holds_for_any_config(error: Exception, name: str, sample: Json) -> bool:
    """Whether a failure is the class's, and not that of the rig, the default config or an old transformers."""
    cls: Any = getattr(transformers, name, None)
    if cls is None or engine.is_fault_of_rig(error) or cls.is_backend_compatible() != sample["suitsBackend"]:
        return False
    if isinstance(error, NotLoaded):
        return _lacks_head(error, sample)
    return bool(_NOT_ADMITTED.search(str(error)) or _NOT_BUILT.search(str(error)))


def _fails_as_embedder(name: str, sample: Json) -> bool:
    """A `modules.json` has the same effect as the flag."""
    try:
        with serving(sample, runner="pooling"):
            return False
    except Exception as error:
        return _holds_for_any_config(error, name, sample)


def _is_worth_trying(name: str, sample: Json, has_relative: bool) -> bool:
    """A base model that is made from a generator behaves as that one. It is tried where embedders are common."""
    is_plain = "text_config" not in sample["config"] and not any("experts" in each for each in sample["built"])
    return not name.endswith("Model") or bool(_GENERATOR.search(name)) or is_plain or not has_relative


def unregistered(name: str, sample: Json) -> tuple[str | None, Json]:
    """The kind of feature that the name is, and its row if vLLM makes the class from a registered one."""
    has_relative = registry.ModelRegistry._normalize_arch(name, None) != name
    if not _is_worth_trying(name, sample, has_relative):
        return None, {}
    with _trying(name):
        try:
            with serving(sample) as served:
                if has_relative:
                    return None, learn(sample, served)
                return "backend" if declared.is_backend(type(served.subject.model)) else None, {}
        except Exception as error:
            is_sure = _holds_for_any_config(error, name, sample)
            if is_sure and (_GENERATOR.search(name) or _fails_as_embedder(name, sample)):
                return "unservable", {}
    return None, {}


def _try_batch(names: tuple[str, ...], samples: Json) -> dict[str, tuple[str | None, Json]]:
    return {
        name: (None, registered_row(name, samples)) if name in REGISTERED else unregistered(name, samples[name])
        for name in names
    }


def try_all(names: list[str], samples: Json) -> dict[str, tuple[str | None, Json]]:
    """In forked children: the backend patches torch's `Module`, which gets slower with every model imported."""
    _try_batch(_WARM_UP, samples)
    gc.freeze()
    gc.set_threshold(100_000)  # A child is short-lived.
    found: dict[str, tuple[str | None, Json]] = {}
    for batch in itertools.batched(names, _BATCH):
        with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as child:
            wanted = {name: samples[name] for each in batch for name in (each, _generator_of(each)) if name in samples}
            found |= child.submit(_try_batch, batch, wanted).result()
    return found

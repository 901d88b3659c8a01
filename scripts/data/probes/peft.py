"""The methods, tasks and keys that a release of peft takes in adapter_config.json."""

import dataclasses
import json
import re
from typing import Any

import peft


def default_of(field: dataclasses.Field[Any]) -> Any:
    return field.default if field.default_factory is dataclasses.MISSING else field.default_factory()


def ask(_: None) -> dict[str, list[str]]:
    # The loader looks a method up in this table, which PeftType need not match.
    configs = {getattr(method, "value", method): config for method, config in peft.PEFT_TYPE_TO_CONFIG_MAPPING.items()}
    fields = {
        f"{method}.{field.name}": field
        for method, config in configs.items()
        for field in dataclasses.fields(config)
        if field.init
    }
    defaults = {key: default_of(field) for key, field in fields.items()}
    return {
        "method": list(configs),
        "task": [task.value for task in peft.TaskType],
        "key": list(fields),
        # Those that are not listed are null, false, zero or empty.
        "default": [
            f"{key}={json.dumps(value)}"
            for key, value in defaults.items()
            if value and isinstance(value, int | float | str | list)
        ],
        # Only the annotation lists them, and it may be a string.
        "init": re.findall(r"""['"](\w+)['"]""", str(fields["LORA.init_lora_weights"].type)),
    }

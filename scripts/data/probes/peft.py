"""The methods and tasks that a release of peft takes in adapter_config.json."""

import peft


def ask(_: None) -> dict[str, list[str]]:
    # The loader looks a method up in this table, which PeftType need not match.
    methods = [peft.PeftType(method).value for method in peft.PEFT_TYPE_TO_CONFIG_MAPPING]
    return {"method": methods, "task": [task.value for task in peft.TaskType]}

"""The tokenizer class that a release of transformers 5 registers for each model type."""

import sys
from typing import Any, cast


def ask(_: None) -> dict[str, Any]:
    # torch takes most of the time of the import, and an installed mistral-common would change the answer.
    cast(dict[str, Any], sys.modules).update(torch=None, torchvision=None, mistral_common=None)
    from transformers.models.auto import tokenization_auto

    forced = getattr(tokenization_auto, "MODELS_WITH_INCORRECT_HUB_TOKENIZER_CLASS", ())
    return {
        name: {"tokenizer": tokenizer.removesuffix("Fast"), **({"isForced": True} if name in forced else {})}
        for name, tokenizer in tokenization_auto.TOKENIZER_MAPPING_NAMES.items()
        if tokenizer
    }

"""The names that a release of transformers has. It must run in every release since 4.40."""

import transformers

from .common import preprocessor_classes


def ask(_: None) -> dict[str, list[str]]:
    return {"class": preprocessor_classes(), "type": list(transformers.CONFIG_MAPPING.keys())}

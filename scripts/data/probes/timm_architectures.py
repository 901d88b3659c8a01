"""The architectures of timm, by a few facts that tell their weights apart."""

import timm
import torch


def first_of(modules: str | tuple[str, ...] | None) -> str:
    return modules if isinstance(modules, str) else next(iter(modules or ()), "")


def outline_of(architecture: str) -> str:
    config = timm.get_pretrained_cfg(architecture)
    if not config:
        return ""
    classifier = first_of(config.classifier)
    ends = f"{first_of(config.first_conv)} {classifier}"
    try:
        with torch.device("meta"):
            tensors = timm.create_model(architecture, num_classes=2).state_dict()
    except (NotImplementedError, RuntimeError):
        # It needs values to be built.
        return ends
    head = tensors.get(f"{classifier}.weight")
    matrices = sum(name.endswith(".weight") and tensor.ndim > 1 for name, tensor in tensors.items())
    return ends if head is None else f"{ends} {head.shape[1]} {matrices}"


def ask(_: None) -> dict[str, list[str]]:
    """A key has the first layer, the classifier, its width and the number of matrices, as far as they are known."""
    answer: dict[str, list[str]] = {}
    for architecture in timm.list_models():
        answer.setdefault(outline_of(architecture), []).append(architecture)
    # An old name still builds its model.
    old = {name.split(".")[0] for name in timm.models.get_deprecated_models()}
    answer.setdefault("", []).extend(sorted(old - set(timm.list_models())))
    return dict(sorted(answer.items()))

"""The names under which transformers loads one model, and which of them vLLM has no place for."""

import re
from collections.abc import Callable, Iterable

from .subject import Json, Loaded, Shapes, Subject, one_of_each, template

_EMBEDDINGS = re.compile(r"(embed_tokens|wte|embed_in|embeddings?)\.weight$")
_TOWER = re.compile(
    r"\b(vision_tower|vision_model|image_tower|video_tower)\.(?=embeddings|encoder|pre_layrnorm|post_layernorm|head)"
)


def _respelt(shapes: Shapes, rename: Callable[[str], str]) -> Shapes:
    return {rename(name): shape for name, shape in shapes.items()}


def _with_tower_level(name: str) -> str:
    """As in checkpoints from before transformers 5, and in what is saved from them."""
    return _TOWER.sub(r"\1.vision_model.", name, count=1)


def _with_gamma(name: str) -> str:
    return name.replace("LayerNorm.weight", "LayerNorm.gamma").replace("LayerNorm.bias", "LayerNorm.beta")


def _with_experts_turned(shapes: Shapes) -> Shapes:
    """transformers takes some fused experts either way round, and the published ones are not as it holds them."""
    return {name: [s[0], s[2], s[1]] if "experts" in name and len(s) == 3 else s for name, s in shapes.items()}


def _with_other_prefix(sample: Json, shapes: Shapes) -> Shapes:
    """transformers adds or strips the base model's prefix."""
    prefix = sample["prefix"] and f"{sample['prefix']}."
    has_prefix = any(name.startswith(prefix) for name in sample["built"])
    return _respelt(shapes, lambda name: name.removeprefix(prefix) if has_prefix else prefix + name)


SPELLINGS: list[Callable[[Json], Shapes]] = [
    lambda sample: sample["saved"],
    lambda sample: _respelt(sample["saved"], _with_tower_level),
    lambda sample: _with_experts_turned(sample["saved"]),
    lambda sample: sample["built"],
    lambda sample: _with_other_prefix(sample, sample["saved"]),
    lambda sample: _with_other_prefix(sample, sample["built"]),
    lambda sample: _respelt(sample["saved"], _with_gamma),
]
"""The usual ones first."""


def distinct_spellings(sample: Json) -> list[Callable[[Json], Shapes]]:
    spelt = [spell(sample) for spell in SPELLINGS]
    return [spell for at, spell in enumerate(SPELLINGS) if spelt[at] not in spelt[:at]]


def embeddings_in(shapes: Shapes) -> Shapes:
    return {name: shape for name, shape in shapes.items() if _EMBEDDINGS.search(name)}


def _paths_to(name: str) -> list[str]:
    parts = name.split(".")
    return [".".join(parts[: count + 1]) for count in range(len(parts))]


def shortest_prefixes(templates: Iterable[str], others: Iterable[str]) -> list[str]:
    """The fewest modules and tensors that hold all of `templates` and none of `others`."""
    taken = {path for name in others for path in _paths_to(name)}
    prefixes = (next((path for path in _paths_to(name) if path not in taken), None) for name in templates)
    return sorted({prefix for prefix in prefixes if prefix})


def _dropped_whole(loaded: Loaded) -> set[str]:
    """A tower that is cut short keeps some of its layers, and so drops no template."""
    assert loaded.account
    return set(map(template, loaded.account.dropped)) - set(map(template, loaded.account.into))


def facts(subject: Subject, loads: list[tuple[Shapes, Loaded]], beside: Shapes, accepted: Iterable[str]) -> Json:
    """`refuses` and `drops`, from each spelling with its outcome. `accepted` are further names that it takes."""
    whole = [(shapes, loaded) for shapes, loaded in loads if loaded.is_whole]
    dropped = {name for _, loaded in whole for name in _dropped_whole(loaded)}
    used = {template(name) for shapes, _ in whole for name in shapes} - dropped
    used.update(map(template, accepted))
    spare_ends = {tuple(name.split(".")[-2:]) for name in dropped}
    is_adapted = subject.config.model_config.convert_type != "none"
    refused: set[str] = set()
    unsure: set[str] = set()
    for shapes, loaded in loads:
        for name, shape in one_of_each(shapes).items() if not loaded.is_whole else ():
            if any(template(name) in known for known in (used, dropped, refused, unsure)):
                continue
            fate = subject.offer(name, shape, beside)
            # An adapted class tells from the first names whether to add a prefix to all.
            if fate != "used" and is_adapted and subject.offer(name, shape, embeddings_in(shapes)) == "used":
                fate = "used"
            # A name that is passed over does no harm if the tensor is unused under every name.
            is_harmless = fate == "dropped" and tuple(template(name).split(".")[-2:]) in spare_ends
            (used if fate == "used" else unsure if is_harmless else refused).add(template(name))
    return {
        "refuses": shortest_prefixes(refused, used | dropped | unsure | _loadable(subject, refused, beside)),
        # To drop the bias of a weight that is used is no design.
        "drops": shortest_prefixes((name for name in dropped if re.sub("bias$", "weight", name) not in used), used),
    }


def _loadable(subject: Subject, refused: set[str], beside: Shapes) -> set[str]:
    """Those of vLLM's own names that it also takes from a file, where a refused prefix might hold them."""
    tops = {name.split(".")[0] for name in refused}
    shapes = {name: list(each.shape) for name, each in subject.model.named_parameters(remove_duplicate=False)}
    near = {name: shape for name, shape in one_of_each(shapes).items() if name.split(".")[0] in tops}
    return {template(name) for name, shape in near.items() if subject.offer(name, shape, beside) == "used"}

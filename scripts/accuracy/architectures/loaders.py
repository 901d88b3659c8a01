"""The two libraries, asked on the meta device, where a model of any size takes no memory."""

import copy
import inspect
import json
from typing import Any, Literal, Protocol

import diffusers
import torch
import transformers
from transformers.core_model_loading import revert_weight_conversion
from transformers.modeling_utils import remove_tied_weights_from_state_dict
from transformers.models.auto import modeling_auto

type Config = dict[str, Any]
type Tensors = dict[str, Any]
type Verdict = Literal["sound", "unused", "broken"]


class Loader(Protocol):
    name: str
    is_causal: bool

    def default_config(self) -> Config: ...

    def build(self, config: Config) -> Any: ...

    def saved(self, model: Any) -> Tensors: ...

    def load(self, config: Config, tensors: Tensors) -> Verdict: ...


class Transformers:
    def __init__(self, model_type: str, class_name: str) -> None:
        self.name, self.model_type = class_name, model_type
        self.is_causal = modeling_auto.MODEL_FOR_CAUSAL_LM_MAPPING_NAMES.get(model_type) == class_name

    def default_config(self) -> Config:
        config = json.loads(transformers.CONFIG_MAPPING[self.model_type]().to_json_string())
        return {**config, "architectures": [self.name]}

    def read(self, config: Config) -> Any:
        config_class = transformers.CONFIG_MAPPING[self.model_type]
        read = config_class.from_dict(config_class._decode_special_floats(copy.deepcopy(config)))
        # An auto class hands a text model only its own section.
        wanted = getattr(transformers, self.name).config_class
        return read.get_text_config() if wanted is config_class.sub_configs.get("text_config") else read

    def build(self, config: Config) -> Any:
        with torch.device("meta"):
            model = getattr(transformers, self.name)(self.read(config))
        model.tie_weights()
        return model

    def saved(self, model: Any) -> Tensors:
        tensors: Tensors = revert_weight_conversion(
            model, remove_tied_weights_from_state_dict(model.state_dict(), model)
        )
        return tensors

    def load(self, config: Config, tensors: Tensors) -> Verdict:
        try:
            _, report = getattr(transformers, self.name).from_pretrained(
                None,
                config=self.read(config),
                state_dict=dict(tensors),
                device_map="meta",
                output_loading_info=True,
            )
        except RuntimeError:
            return "broken"
        return "broken" if report["missing_keys"] else "unused" if report["unexpected_keys"] else "sound"


class Diffusers:
    is_causal = False

    def __init__(self, class_name: str) -> None:
        self.name = class_name

    def default_config(self) -> Config:
        fields = inspect.signature(getattr(diffusers, self.name).__init__).parameters.values()
        defaults = {field.name: field.default for field in fields if field.default is not field.empty}
        return {
            "_class_name": self.name,
            "_diffusers_version": diffusers.__version__,
            **json.loads(json.dumps(defaults)),
        }

    def build(self, config: Config) -> Any:
        with torch.device("meta"):
            return getattr(diffusers, self.name).from_config(copy.deepcopy(config))

    def saved(self, model: Any) -> Tensors:
        return dict(model.state_dict())

    def load(self, config: Config, tensors: Tensors) -> Verdict:
        """Its `from_pretrained` takes only files, and matches names as torch does."""
        try:
            missing, unused = self.build(config).load_state_dict(tensors, strict=False, assign=True)
        except RuntimeError:
            return "broken"
        return "broken" if missing else "unused" if unused else "sound"


def heads_by_type() -> dict[str, list[str]]:
    """The classes that the auto classes can pick."""
    heads: dict[str, set[str]] = {}
    for name, mapping in vars(modeling_auto).items():
        for model_type, classes in mapping.items() if name.endswith("MAPPING_NAMES") and "MODEL" in name else []:
            heads.setdefault(model_type, set()).update([classes] if isinstance(classes, str) else classes)
    return {model_type: sorted(classes) for model_type, classes in sorted(heads.items())}


def diffusers_classes() -> list[str]:
    found = {name: getattr(diffusers, name, None) for name in dir(diffusers.models) if not name.startswith("Flax")}
    bases = (diffusers.ModelMixin, diffusers.ConfigMixin)
    return [name for name, cls in found.items() if isinstance(cls, type) and all(issubclass(cls, b) for b in bases)]

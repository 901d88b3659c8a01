import type { Rule } from '../../engine/check.js';

export const invalidConfig: Rule = {
  id: 'invalid-config',
  severity: 'error',
  docs: {
    summary: 'The loader cannot read `config.json`, or refuses what it says.',
    why: '`from_pretrained` builds the model from the config before it opens any weight.',
    reports: [
      'Invalid JSON, a byte-order mark or UTF-16, at its position; also in a `quantize_config.json` or the like that is in use.',
      'Weights with no config: an error under `--require weights`, and when the change deletes it or leaves it unstaged; otherwise a warning.',
      'A file of the model in the wrong case, such as `Config.json`: an error for the config, manifest or index that loading starts from; otherwise a warning.',
      'What transformers refuses for that model type, in towers too: a number as text, `32.0` for an integer, heads that do not divide, `layer_types` of the wrong length, an unknown activation, kind of layer, rope type or dtype, absent rope settings, a pad id outside the embedding.',
      'No `model_type`, or a typo for it, where `architectures` names a class of transformers. Null for a boolean.',
      'A `rope_scaling` added beside `rope_parameters`, which silently resets `rope_theta` to the default.',
      'As warnings: other rope settings whose two spellings disagree; a key that is a near miss of an absent one, such as `rope_thetta` (an error where the tensors need its value); a negative `pad_token_id`, or none for a classifier that needs it in a batch.',
      'As warnings: what only transformers 5 refuses, in a config that 5 did not write; an unknown name that is no typo, in a config from a release newer than the catalogue; any refusal for a class that the library lacks; any other unknown or absent `model_type`; an absent `num_key_value_heads` whose default does not divide the heads, beside tensors that fit the default; a number as text in a config of diffusers; duplicate keys.',
      'For timm: an `architecture` that it lacks, or whose first layer, classifier or number of layers is not that of the weights; `num_classes` against the classifier.',
    ],
    allows: [
      'Bare `Infinity` and `NaN`, which Python reads and writes.',
      'Heads that do not divide the width, in types that take them, such as Qwen3.',
      'An unknown activation in a field that the model does not read.',
      'Any fields in a model with code of its own (`auto_map`). Only a width, depth or vocabulary size that is not a whole number warns.',
      'No config under `--require index`.',
    ],
  },
};

export const unsupportedByTarget: Rule = {
  id: 'unsupported-by-target',
  severity: 'error',
  docs: {
    summary: 'The folder has something that a release named by `--target` does not read.',
    why: 'One release saves some things in forms that another refuses, and others in forms that it silently ignores.',
    reports: [
      'A model type, or a tokenizer or processor class, that the release lacks. A type that was removed is an error with no target too.',
      'A rope type, layer type, activation or quantization method that came after the release.',
      'Config fields that it refuses, ignores or misreads: `rope_parameters`, `rope_scaling`, `head_dim`, `text_config`, `dtype`, `tie_word_embeddings`, renamed fields, infinity as an object.',
      'YaRN settings that it computes in another way. For a config saved before 4.51, that is a warning with no target too.',
      'In a tokenizer: merges as pairs, `extra_special_tokens` as a list, a bos or eos token or a first space that the release adds or leaves out, and a template in a file that it does not read.',
      'In a processor: nested settings, and image tokens or sizes in a form that it does not read.',
      'In an adapter: a method, key or format that a release of peft lacks, and module paths that the transformers under it does not have.',
      'In a pipeline or an embedder: a class, module path, argument or key that a release of diffusers or sentence-transformers lacks.',
      'For vLLM: an architecture that it cannot serve, and config fields that its class needs or does not follow.',
      'For vLLM: rope settings, sliding windows and lengths that it refuses or misreads; in an adapter, the settings, tensors and modules that `--enable-lora` refuses or drops.',
      'For vLLM: a quantization method or setting that it refuses, and widths that groups or blocks do not divide.',
      'For mlx-lm: a type that it lacks ("Model type … not supported"), files that it does not find ("No safetensors found"), and fields that it needs ("ModelArgs.__init__() missing 1 required positional argument").',
      'For mlx-lm: rope settings, defaults, activations and windows that it reads otherwise than transformers.',
      'For llama.cpp: what stops `convert_hf_to_gguf.py` with "Model … is not supported", "Failed to detect model architecture", "Quant method is not yet supported", "BPE pre-tokenizer was not recognized", "File not found: tokenizer.model" or a `KeyError`.',
      'For llama.cpp: shards that the converter does not find, a vocabulary that gives "tensor \'token_embd.weight\' has wrong shape" or loses added tokens, settings that a GGUF cannot express, and a chat template that llama-server cannot run.',
      'Tensor names that only newer releases load, such as fused experts. The older one reports missing keys and unexpected keys.',
    ],
    allows: ["`rope_parameters` that equal the release's defaults, or with the older fields beside them."],
  },
};

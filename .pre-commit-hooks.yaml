# always_run, because pre-commit passes no name for a deleted file. The names that it does pass
# are what makes --all-files check something; types is empty so that symlinks are passed too.
# `npm run bundle` writes the pattern, from the table of file roles.
# No stages: their names changed in pre-commit 3.2, and neither set suits both older and newer versions.
# The hook stands down by itself at the other stages, which is why the pattern has the files of commit messages.
# verbose, because pre-commit would hide a warning, or what was not checked, on a pass.
- id: shard-lint
  name: shard-lint
  description: Checks that the staged model folders load. Needs Node 20 or later on the PATH, and installs nothing.
  entry: dist/cli/index.js hook
  language: script
  always_run: true
  require_serial: true
  verbose: true
  types: []
  files: &checkpoints '(^|/)(config\.json|(quantize_config|quant_config|quantization_config|hf_quant_config)\.json|(quant_model_description.*|quanto_qmap)\.json|.+\.index\.(.+\.)?json|.*param_name_map\.json|.+\.(safetensors|bin|ckpt|pdparams|gguf)|.+\.onnx[._]data(_\d+)?|.+\.(onnx|ort|h5|keras|pb|tflite|msgpack|npz|pth?|pte|ot|nemo|engine|mlmodel|mlmodelc|mlpackage)|adapter_config\.json|model_index\.json|modules\.json|(scheduler_config|router_config|sentence_\w+_config|config_sentence_transformers)\.json|((config|hyperparams|model)\.ya?ml|params\.json|open_clip_config\.json)|(tokenizer|vocab|tekken)\.json|(merges|vocab)\.txt|.+\.(model|spm|tiktoken)|(tokenizer_config|special_tokens_map|added_tokens)\.json|.+\.jinja|chat_template\.json|generation_config\.json|(video_)?(pre)?processor_config\.json|requirements\.txt|SHA256SUMS|shard-lint\.lock|.+\.py|\.shard-lint\.json|\.gitattributes|dvc\.lock|\.gitmodules|COMMIT_EDITMSG|MERGE_MSG|SQUASH_MSG)(\.dvc)?$'

- id: shard-lint-node
  name: shard-lint
  description: The same for a machine without Node, which pre-commit then installs. Set `language_version` to `system` to use your own. Before 4.6.1, pre-commit also installs the development packages.
  entry: shard-lint hook
  language: node
  # Otherwise pre-commit takes the system's Node, however old.
  language_version: 24.16.0
  always_run: true
  require_serial: true
  verbose: true
  types: []
  files: *checkpoints

- id: shard-lint-lock
  name: shard-lint lock
  description: Keeps shard-lint.lock up to date with the staged weights. Needs Node 20 or later on the PATH.
  entry: dist/cli/index.js lock-hook
  language: script
  always_run: true
  require_serial: true
  verbose: true
  types: []
  files: *checkpoints

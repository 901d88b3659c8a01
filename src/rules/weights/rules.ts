import type { Rule } from '../../engine/check.js';

export const invalidIndex: Rule = {
  id: 'invalid-index',
  severity: 'error',
  needs: ['indexFile'],
  docs: {
    summary: 'The index cannot be read as the loader reads it.',
    why: 'The index is the first file a loader opens. If Python cannot parse it, or it has another shape, nothing loads.',
    reports: [
      'Invalid JSON, at its position: merge conflict markers, comments, a trailing comma, a pasted web page, a file cut short.',
      'A byte-order mark or UTF-16, both of which Python refuses.',
      'No `weight_map`, an empty one, or an entry that is not a file name.',
      'No `metadata` object, or a flat map, where the loader is transformers or diffusers.',
      'A shard path that is absolute, leaves the folder or has a backslash. Such a path is never opened.',
      'As warnings: duplicate keys, a `total_size` that is not a number, mixed shard formats.',
    ],
    allows: ["MindSpore's flat `param_name_map.json`.", 'CRLF line ends, `./` and subfolders in shard paths.'],
  },
};

export const missingIndex: Rule = {
  id: 'missing-index',
  severity: 'error',
  needs: ['files'],
  docs: {
    summary: 'Numbered shards have no index.',
    why: 'transformers and diffusers find shards only through the index, and report that the folder has no weights.',
    reports: [
      'Shards such as `model-00001-of-00003.safetensors` with no index, or with one under a name that the loader does not look for.',
      'As a warning: when the folder has other weights that load. mlx-lm needs no index.',
    ],
    allows: ['Shards of loaders that never use an index, such as the `output-*` files of EXL2.'],
  },
};

export const missingShard: Rule = {
  id: 'missing-shard',
  severity: 'error',
  needs: ['files'],
  docs: {
    summary: 'The weights, or a shard of them, are not there.',
    why: '`from_pretrained` fails, often after a long download. Older vLLM and SGLang skip the shard and serve random weights.',
    reports: [
      'Some shards missing, or all of them. Without an index, a hole in the numbering.',
      'An index left from another build, whose shards were replaced by others.',
      'A file whose name differs from the index by case or spaces, which works on one system and not on another.',
      'A dangling symlink, a committed link that leaves the repository, a folder or pipe in the place of a shard.',
      'In the Action, and with `--lfs`: an LFS pointer whose object was never pushed.',
      'An empty shard; and, under `--require weights`, an LFS or other pointer.',
      'Weights whose name the loader does not look for, as the only ones beside a config.',
      'A config with no weights: an error under `--require weights`, when the change deletes them or leaves them unstaged, and at a named path that holds none at all; otherwise a warning.',
      'As a warning: a stale index that the main loader never opens.',
    ],
    allows: [
      'LFS pointers, git-annex links, DVC entries and old Xet pointers.',
      'Absent weights under `--require index`.',
      'Weights for another runtime, such as ONNX, OpenVINO, TensorFlow or Flax, in the folder or one below it.',
    ],
  },
};

export const invalidShard: Rule = {
  id: 'invalid-shard',
  severity: 'error',
  needs: ['files'],
  docs: {
    summary: 'A file of weights is not valid safetensors, PyTorch or GGUF.',
    why: 'The reader refuses a file whose header does not account for its bytes, with a message that seldom names the cause.',
    reports: [
      'A file cut short; an HTML page or other text; a header of zeros; one format under the name of another.',
      'safetensors: trailing bytes, and a header that fails any check of the reference reader: offsets, shapes against bytes, `__metadata__` values, a field given twice.',
      'PyTorch: a deflated archive, a storage that is absent or short, tensors nested under a key such as `state_dict`, and any global or opcode that `weights_only` loading refuses.',
      'GGUF: offsets and alignment, a key or a tensor given twice, rows that do not fill their blocks.',
      'As warnings: an unknown dtype or ggml type, since new ones keep coming; a `format` that transformers 4 refuses; big-endian GGUF.',
    ],
    allows: [
      'No `__metadata__`, which only transformers 4.40 and older need; whitespace around the header.',
      'Tensors that share a storage; bytes after the end of a PyTorch or GGUF file.',
      'Any whole pickle, in a folder that is for a library other than transformers, diffusers and peft.',
    ],
  },
};

export const leftoverWeights: Rule = {
  id: 'leftover-weights',
  severity: 'warning',
  needs: ['files'],
  stage: 'names',
  docs: {
    summary: 'Weights from another save lie beside the checkpoint.',
    why: 'Saving does not clear a folder. transformers takes a `model.safetensors` before the index, and mlx-lm and TGI load every file they find.',
    reports: [
      'As an error: a `model.safetensors` that silently wins over the index.',
      'Numbered shards of the same name that the index does not use.',
      'For vLLM: any other file of weights that it reads with the checkpoint or in its place, sidecars and `consolidated` sets too.',
    ],
    allows: ['Sidecars, adapters, variants such as `fp16`, `consolidated` sets, and a `.bin` copy beside safetensors.'],
  },
};

export const indexMismatch: Rule = {
  id: 'index-mismatch',
  severity: 'error',
  needs: ['index', 'files', 'tensors'],
  stage: 'index',
  docs: {
    summary: 'The index and the shards disagree about where the tensors are.',
    why: 'transformers 4 trusts the index and 5 trusts the shards, so one of them reports missing keys, or loads random or stale weights in silence.',
    reports: [
      'A tensor that is listed but not stored, or stored but not listed; a whole shard that the index forgot.',
      'A tensor in two shards, when the copy that wins is not the listed one.',
      'A shard from another save of the model.',
      'From pointers alone: two shards with the same object id; a forgotten shard, where tensors are missing.',
      'As warnings: a tensor in the wrong shard, or a spare copy that loses.',
    ],
  },
};

export const implausibleSize: Rule = {
  id: 'implausible-size',
  severity: 'warning',
  needs: ['files'],
  stage: 'shapes',
  about: 'size',
  docs: {
    summary: 'The sizes in the index, of the shards and in the config do not add up.',
    why: 'No loader reads `total_size`, but behind LFS pointers sizes are the only sign of a shard that was cut short.',
    reports: [
      '`total_size` against the headers; else against file or pointer sizes, with no tolerance for a shortfall; else against plain bounds.',
      'As an error: a safetensors shard that is smaller than the catalogue makes its tensors.',
      'As an error: a pointer far too small for its format or its config, such as a GGUF model under 4 KiB, or less than half a bit a value.',
      'Weights that lost more than two fifths of their size since the base, under the same name and config.',
      'Behind pointers, weights whose size fits the config in no usual dtype, or is too small for its quantization. That is all that a single file shows.',
      'A `total_parameters` that cannot go with `total_size`.',
    ],
    allows: [
      'A total in tensor bytes or in file bytes; 0 or none, which mean unknown.',
      'Tiny models and adapters, where the config is as small.',
      '`.bin` shards that are larger than the total.',
      'Another dtype than the config states; wider embeddings or towers; in a single file, copies of tied weights and spare heads.',
    ],
  },
};

export const interruptedFix: Rule = {
  id: 'interrupted-fix',
  severity: 'error',
  docs: {
    summary: 'A run of `shard-lint fix` was stopped while it wrote.',
    why: 'The folder may hold a part of the change, such as a renamed shard beside its old index. The next `shard-lint fix --write` finishes the run.',
    reports: [
      'The journal `.shard-lint-fix.json`.',
      'As a warning: temporary files of a run that had changed nothing yet.',
    ],
  },
};

import type { Rule } from '../../engine/check.js';

export const quantConfigMismatch: Rule = {
  id: 'quant-config-mismatch',
  severity: 'error',
  needs: ['tensors', 'config'],
  stage: 'names',
  about: 'quantization',
  docs: {
    summary: 'The quantization config and the tensors disagree.',
    why: '`from_pretrained` builds packed or plain modules from the config alone. Where the tensors are of the other kind, it fails with a size mismatch, or lists missing keys and unexpected keys and leaves those modules random.',
    reports: [
      'A config over plain weights, as left by a merge or a conversion; packed weights with no config, or of another scheme.',
      'Modules left in float while the same ones in other layers are packed and no entry excludes them; packed modules that an entry excludes.',
      'An untied float head that the list of excluded modules omits, under any method but AWQ whose loader converts every linear module.',
      'A `quantization_config` that is empty, has no `quant_method` or misspells it; an entry that Python’s `re` refuses.',
      'Bits, a group size or a block size that the shapes contradict.',
      'A value that the method’s config class refuses; torchao files without their metadata; a quantized embedding that no compressed-tensors group targets.',
      'What transformers drops or fails on but another engine may take, as a warning unless transformers is a named target: experts quantized one by one, routers, embeddings, rotations at run time, ragged groups, GPTQ’s `dynamic`, and lists that miss the names that modules have in memory.',
      'For vLLM: pieces of a fused layer that are stored unlike each other, and lists that do not match its own names in its own way.',
      'As warnings: the same in a tower or a multi-token-prediction layer; a config that only a sidecar file holds; a stale `bnb_4bit_quant_type` or `kv_cache_scheme`; static NVFP4 with no `input_scale`.',
      'For mlx-lm: a lost `quantization` ("KeyError: \'quant_method\'"), bits that the shapes contradict, and methods that it cannot unpack ("Found … g_idx in weights", "unsupported compressed-tensors format").',
    ],
    allows: [
      'Mixed precision that the config declares.',
      'A float router; a float head where there is no list.',
      'An entry that matches nothing.',
      'A compressed-tensors model that was saved `decompressed`.',
    ],
  },
};

export const incompleteQuantGroup: Rule = {
  id: 'incomplete-quant-group',
  severity: 'error',
  needs: ['tensors'],
  stage: 'structure',
  about: 'missing',
  docs: {
    summary: 'A quantized module lacks one of the tensors that store it.',
    why: 'A packed weight means nothing without its scales and zero points. Some loaders fail on the missing keys; others, vLLM among them, go on with garbage.',
    reports: [
      'A member that the scheme requires, or that the config calls for, such as `g_idx` with `desc_act`.',
      'A member that the config leaves open but the same module has in nearly every other layer.',
      'As warnings, with no config: a member that no module has, if the rest may be another scheme; several weights without their only scale, which may be in float on purpose.',
    ],
    allows: [
      'Members in different shards.',
      'Look-alike names: `logit_scale`, AWQ activation `scales`, KV-cache scales, a router’s `scale`.',
    ],
  },
};

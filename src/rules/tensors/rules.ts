import type { Rule } from '../../engine/check.js';
import { WRAPPERS } from '../../expect/wrappers.js';
import { list } from '../../util/words.js';

export const misnamedTensors: Rule = {
  id: 'misnamed-tensors',
  severity: 'error',
  needs: ['tensors'],
  stage: 'names',
  docs: {
    summary: 'Tensor names carry a training wrapper or a wrong prefix, or are another architecture’s.',
    why: 'The loader matches weights by name. `from_pretrained` lists the right names as missing keys and the stored ones as unexpected keys, fills the model with random values and goes on.',
    reports: [
      `Names left by ${list(
        WRAPPERS.map(({ text }) => `\`${text}\``),
        WRAPPERS.length,
      )}. The other rules check the names with that taken off.`,
      'By the catalogue: tensors under another prefix than the model’s; a text model’s config over multimodal weights; another type’s tensors, with the type that they fit.',
      'As a warning: a wrapper’s class in `architectures`, such as `FSDPLlamaForCausalLM`. The model is checked as the class inside.',
    ],
    allows: [
      'PEFT’s names in an adapter, or in a model whose own code has adapters built in.',
      'Older names that the loader converts, and a base model’s prefix that it adds or strips.',
    ],
  },
};

export const inconsistentLayers: Rule = {
  id: 'inconsistent-layers',
  severity: 'error',
  needs: ['tensors'],
  stage: 'structure',
  about: 'missing',
  docs: {
    summary: 'A tensor, module, layer or expert is missing.',
    why: '`from_pretrained` fills missing keys with random values, logs a line, and returns a model that runs and is wrong. mlx-lm stops with "Missing 1 parameters".',
    reports: [
      'By the catalogue: whatever a layer or an expert lacks, with the config field or the model type that would explain it.',
      'For any other model: a hole in the numbering of layers or experts, and what one of them lacks of those most like it.',
      'As warnings: without the catalogue, missing keys at either end of a stack or in a short stage; layers beyond the configured depth.',
    ],
    allows: [
      'Layer kinds that recur or replace one module by another: dense then MoE, hybrid, cross-attention, shared KV.',
      'Appended multi-token-prediction layers, layers left unquantized, and modules that a quantizer fused.',
    ],
  },
};

export const missingComponent: Rule = {
  id: 'missing-component',
  severity: 'error',
  needs: ['config', 'tensors'],
  stage: 'structure',
  about: 'missing',
  docs: {
    summary: 'The config declares a part of the model that the checkpoint does not have.',
    why: 'A part that is stored only once has no sibling to show that it is gone. `from_pretrained` lists it among the missing keys, and fills it with random weights.',
    reports: [
      'By the catalogue: any tensor outside the layers, such as an embedding, a norm, a projector or an untied head; a whole tower or stack; no experts at all.',
      'As warnings, for other models: a causal language model with nothing that looks like an embedding, final norm or head; a declared tower or a counted stack with no tensors.',
      'For vLLM: a tied embedding stored only as the head.',
      'For llama.cpp: multi-token-prediction layers that its converter counts as blocks, which ends in "missing tensor".',
      'As warnings: a tied embedding stored only as the head; multi-token-prediction layers that are counted but absent, or the reverse.',
    ],
    allows: [
      'Draft models for speculative decoding, which keep their parent’s config.',
      'One tensor of a tied pair, by the flag or by the type’s default.',
      'An encoder without its pooler, and a sentence-transformers model without its head.',
    ],
  },
};

export const shapeMismatch: Rule = {
  id: 'shape-mismatch',
  severity: 'error',
  needs: ['tensors', 'headers'],
  stage: 'shapes',
  about: 'shape',
  docs: {
    summary: 'A tensor has another shape than the config or its sibling layers give it.',
    why: '`from_pretrained` builds each tensor from the config, and fails with a size mismatch when the stored one differs. mlx-lm stops with "Expected shape … but received shape".',
    reports: [
      'By the catalogue: any dimension of any tensor, also through packing, with the config field and the value that would fix it.',
      'Empty and flattened tensors, as ZeRO-3 and FSDP leave them, where the config or a sibling gives the real shape.',
      'As warnings, for other models: the embedding and a few usual modules against the config, and one layer against all the others.',
    ],
    allows: ['Empty tensors that nothing gives a shape, which sound models have.', 'Mixed dtypes.'],
  },
};

export const unusedTensors: Rule = {
  id: 'unused-tensors',
  severity: 'warning',
  needs: ['config', 'tensors'],
  stage: 'values',
  about: 'unexpected',
  docs: {
    summary: 'The checkpoint has tensors that the model does not.',
    why: '`from_pretrained` logs them as unexpected keys and leaves them out. If the model was trained with them, it runs and is wrong. mlx-lm stops with "Received 1 parameters not in model".',
    reports: [
      'For a model in the catalogue: tensors that its class has no place for, with the config field or the model type under which it would.',
      'As errors for vLLM: tensors at which it stops with "There is no module or parameter named" or a `KeyError`, names that only transformers converts among them, and biases that it drops in silence.',
      'As errors for llama.cpp: tensors at which `convert_hf_to_gguf.py` stops with "Can not map tensor".',
    ],
    allows: [
      'What the loader itself passes over, old buffers, multi-token-prediction layers and copies of tied weights.',
      'A head that another class of the same type takes.',
      'Any further tensor of a quantized model, or of one that brings its own code.',
    ],
  },
};

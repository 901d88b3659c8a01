import type { Rule } from '../../engine/check.js';

export const invalidAdapter: Rule = {
  id: 'invalid-adapter',
  severity: 'error',
  stage: 'names',
  docs: {
    summary: 'A PEFT adapter’s config and tensors do not agree.',
    why: '`PeftModel.from_pretrained` builds the adapter from `adapter_config.json` and fills it by name. Unexpected keys are dropped and missing keys stay untrained, often in silence, so the base model answers in place of the trained one. A wrong rank fails with "size mismatch".',
    reports: [
      'A config that is not JSON, or has a method, task, rank, bias or pattern that peft refuses.',
      'A float such as `4.0` where peft needs an integer, as in `r`, `rank_pattern` or `num_virtual_tokens`.',
      'A rank other than `r` or `rank_pattern` gives; `lora_A` without `lora_B`; empty tensors, or a file too small to hold any; beside a full model, a damaged file.',
      'Tensors of modules that `target_modules`, `exclude_modules` or `layers_to_transform` leave out.',
      '`use_dora` or `lora_bias` against the tensors; no tensor for `modules_to_save`, a task’s head, trainable tokens or a prompt.',
      'A doubled `base_model.model.`, or the adapter’s name left in the keys.',
      'Keys a level short or too deep for the class of the task, as those of a model without its head are.',
      'A classifier’s head or pooler that neither the adapter nor its base model stores.',
      'In a LoRA of one file: a factor without its pair, or of another rank; names that diffusers refuses or drops; an MLX adapter against its config.',
      'As warnings: no `base_model.model.`; an adapter beside a full model or its `config.json`; a classifier’s head under `CAUSAL_LM`.',
      'As a warning: a `base_model_name_or_path` that is null, a path of one machine or the adapter itself. Null is an error in an embedder.',
    ],
    allows: [
      'Targets without tensors, config keys that peft ignores, and whole tensors that `modules_to_save` does not name.',
      'No base model for a class outside transformers, such as a UNet, or in a Trainer’s `checkpoint-N`.',
      'The `adapter_config.json` of AdapterHub or mlx-vlm.',
    ],
  },
};

export const baseMismatch: Rule = {
  id: 'base-mismatch',
  severity: 'error',
  docs: {
    summary: 'An adapter does not fit its base model.',
    why: 'peft fails with "size mismatch" on a module of another size, and silently drops what was trained for a module that the base does not have.',
    reports: [
      'Adapted modules or layers that the base lacks; behind pointers, a `target_modules` of which it has none.',
      'LoRA factors, embeddings and heads whose sizes differ from the base’s, also through packing.',
      'In the hook and against a base revision: a base model that the change moved or deleted.',
      'As warnings: a resized vocabulary, with no tokenizer beside the adapter; `CAUSAL_LM` for an encoder-decoder, and the reverse.',
    ],
    allows: [
      'A base that is not in the tree, linted too, in the Hub cache or given by `--base-model`, and modules that the loader may rename: each is a stated skip.',
    ],
  },
};

import { join } from 'node:path';
import { all, copy, move, remove, set, tensors, text } from './edits.js';

const CONFIG = 'adapter_config.json';
const WEIGHTS = 'adapter_model.safetensors';
const INDEX = 'model_index.json';
const POOLING = '1_Pooling/config.json';
const PROMPTS = 'config_sentence_transformers.json';
const MODEL = 'modeling_tiny.py';
const UNET = 'unet/diffusion_pytorch_model.safetensors';

const adapter = (fields) => set(CONFIG, fields);
const renamed = (from, to) => tensors(WEIGHTS, (tensor) => ({ ...tensor, name: tensor.name.replace(from, to) }));
const dropped = (part) => tensors(WEIGHTS, (tensor) => !tensor.name.includes(part) && tensor);
const emptied = (part) =>
  tensors(WEIGHTS, (tensor) =>
    tensor.name.includes(part) ? { ...tensor, shape: [0], data: Buffer.alloc(0) } : tensor,
  );
const basedOn = (name) => adapter((_, saved) => ({ base_model_name_or_path: join(saved, name) }));
const firstTyped = (type) => text('modules.json', (json) => json.replace(/(?<="type": ")[^"]+/, type));
const withBom = (name) => text(name, (content) => `\ufeff${content}`);
const withoutBom = (name) => text(name, (content) => content.slice(1));
const withCrlf = (name) => text(name, (content) => content.replaceAll('\n', '\r\n'));

/** These break the trial's call, and not every caller, so they should get a warning. */
export const WARNED = [
  'prefix-stripped',
  'base-unnamed',
  'tokenizer-not-saved',
  'adapter-left-by-merge',
  'import-through-another',
  'length-raised',
  'unet-variant-only',
  'index-not-uploaded',
];

/**
 * A name, what was saved, the slip; then, unless it is harmless, the advice that it should get and the edit that
 * follows that advice, from the groups of its match.
 */
// biome-ignore format: a table
export const SLIPS = [
  ['rank-edited', 'lora', adapter({ r: 8 }), /set r to (\d+)/, (rank) => adapter({ r: Number(rank) })],
  ['rank-pattern-lost', 'ranks', adapter({ rank_pattern: {} }), /give those modules the rank (\d+) in rank_pattern/, (rank) => adapter({ rank_pattern: { 'layers.1.self_attn.q_proj': Number(rank) } })],
  ['rank-as-text', 'lora', adapter({ r: '4' }), /with no quotes/, () => adapter({ r: 4 })],
  ['target-lost', 'lora', adapter({ target_modules: ['q_proj'] }), /add (\w+) to target_modules/, (name) => adapter({ target_modules: ['q_proj', name] })],
  ['target-wildcard', 'lora', adapter({ target_modules: '*_proj' }), /give a list of names/, () => adapter({ target_modules: ['q_proj', 'v_proj'] })],
  ['target-extra', 'lora', adapter({ target_modules: ['q_proj', 'v_proj', 'k_proj', 'typo'] })],
  ['layers-narrowed', 'lora', adapter({ layers_to_transform: [0] }), /restore the (\S+)/, (name) => copy(`lora/${name}`, name)],
  ['module-excluded', 'lora', adapter({ exclude_modules: ['v_proj'] }), /restore the (\S+)/, (name) => copy(`lora/${name}`, name)],
  ['ia3-target-lost', 'ia3', adapter({ target_modules: ['k_proj', 'down_proj'] }), /add (\w+) to target_modules/, (name) => adapter({ target_modules: ['k_proj', 'down_proj', name] })],
  ['task-misspelt', 'lora', adapter({ task_type: 'CASUAL_LM' }), /one of (\w+)/, (task_type) => adapter({ task_type })],
  ['method-in-lower-case', 'lora', adapter({ peft_type: 'lora' }), /write "(\w+)"/, (peft_type) => adapter({ peft_type })],
  ['key-from-a-later-peft', 'lora', adapter({ novel_option: true })],
  ['dora-flag-lost', 'dora', adapter({ use_dora: false }), /set use_dora to (\w+)/, (flag) => adapter({ use_dora: JSON.parse(flag) })],
  ['dora-flag-added', 'lora', adapter({ use_dora: true }), /set use_dora to (\w+)/, (flag) => adapter({ use_dora: JSON.parse(flag) })],
  ['head-declared', 'lora', adapter({ modules_to_save: ['lm_head'] }), /take the name out of modules_to_save/, () => adapter({ modules_to_save: [] })],
  ['head-undeclared', 'head', adapter({ modules_to_save: null })],
  ['classifier-lost', 'classifier', dropped('score'), /save the adapter again/, () => copy(`classifier/${WEIGHTS}`, WEIGHTS)],
  ['tokens-lost', 'tokens', dropped('tokens_delta'), /save the adapter again/, () => copy(`tokens/${WEIGHTS}`, WEIGHTS)],
  ['prompt-lengthened', 'prompt', adapter({ num_virtual_tokens: 6 }), /restore the (\S+)/, (name) => copy(`prompt/${name}`, name)],
  ['level-short', 'lora', renamed('model.layers', 'layers'), /replace "(\S+)" with "(\S+)"/, renamed],
  ['level-too-deep', 'lora', renamed('model.layers', 'policy.model.layers'), /replace "(\S+)" with "(\S+)"/, renamed],
  ['base-unnamed', 'lora', adapter({ base_model_name_or_path: null }), /the model that it was trained on/, () => basedOn('base')],
  ['bias-as-null', 'lora', adapter({ bias: null }), /write "(\w+)"/, (bias) => adapter({ bias })],
  ['factor-lost', 'lora', dropped('1.self_attn.v_proj.lora_B'), /save the adapter again/, () => copy(`lora/${WEIGHTS}`, WEIGHTS)],
  ['not-gathered', 'head', emptied('lm_head'), /gather the weights/, () => copy(`head/${WEIGHTS}`, WEIGHTS)],
  ['nothing-saved', 'lora', dropped('.'), /gather the weights/, () => copy(`lora/${WEIGHTS}`, WEIGHTS)],
  ['saved-from-state-dict', 'lora', renamed('.weight', '.default.weight'), /take "(.*?)" out of each name/, (part) => renamed(part, '')],
  ['wrapped-twice', 'lora', renamed(/^/, 'base_model.model.'), /keep one "(.*?)"/, (prefix) => renamed(prefix, '')],
  ['prefix-stripped', 'lora', renamed('base_model.model.', ''), /put "(.*?)" before/, (prefix) => renamed(/^/, prefix)],
  ['compiled', 'lora', renamed(/^/, '_orig_mod.'), /rename the tensors/, () => renamed('_orig_mod.', '')],
  ['narrower-base', 'lora', basedOn('narrow'), /set base_model_name_or_path/, () => basedOn('base')],
  ['shallower-base', 'lora', basedOn('shallow'), /set base_model_name_or_path/, () => basedOn('base')],
  ['other-family-base', 'lora', basedOn('gpt2'), /set base_model_name_or_path/, () => basedOn('base')],
  ['tokenizer-not-saved', 'chat-lora', all(...['tokenizer.json', 'tokenizer_config.json', 'special_tokens_map.json', 'chat_template.jinja'].map(remove)), /save the tokenizer/, () => copy('chat-lora', '.')],
  ['adapter-config-bom', 'lora', withBom(CONFIG), /without a byte-order mark/, () => withoutBom(CONFIG)],
  ['adapter-config-crlf', 'lora', withCrlf(CONFIG)],
  ['adapter-left-by-merge', 'merged', all(copy(`lora/${CONFIG}`, CONFIG), copy(`lora/${WEIGHTS}`, WEIGHTS)), /delete the adapter’s files/, () => all(remove(CONFIG), remove(WEIGHTS))],

  ['code-not-uploaded', 'coded', remove(MODEL), /copy (\S+) from the source/, (name) => copy(`coded/${name}`, name)],
  ['import-not-uploaded', 'coded', remove('scaling.py'), /add (\S+),/, (name) => copy(`coded/${name}`, name)],
  ['class-renamed', 'coded', text(MODEL, (code) => code.replace('TinyForCausalLM', 'TinyLM')), /the file has (\w+)/, (name) => text('config.json', (json) => json.replace('.TinyForCausalLM', `.${name}`))],
  ['import-of-the-parent', 'coded', text(MODEL, (code) => `from ...utils import logging\n${code}`), /such as (\S+):/, (name) => text(MODEL, (code) => code.replace('...utils', name))],
  ['import-in-a-comment', 'coded', text(MODEL, (code) => `# from .gone import x\n${code}`)],
  ['import-through-another', 'coded', all(copy('coded/scaling.py', 'base.py'), text('scaling.py', () => 'from .base import SCALE\n')), /"(from \S+ import) /, (start) => text(MODEL, (code) => `${start} SCALE\n${code}`)],
  ['code-bom', 'coded', withBom(MODEL), /without a byte-order mark/, () => withoutBom(MODEL)],
  ['code-utf16', 'coded', text('scaling.py', (code) => Buffer.from(`\ufeff${code}`, 'utf16le')), /save it as UTF-8/, () => copy('coded/scaling.py', 'scaling.py')],
  ['code-crlf', 'coded', withCrlf(MODEL)],

  ['pooling-not-uploaded', 'embedder', remove('1_Pooling'), /restore (\S+)\/ from/, (name) => copy(`embedder/${name}`, name)],
  ['normalize-not-in-git', 'embedder', remove('3_Normalize')],
  ['dense-weights-ignored', 'embedder', remove('2_Dense/model.safetensors'), /restore (\S+) from/, (name) => copy(`embedder/${name}`, name)],
  ['modules-not-uploaded', 'embedder', remove('modules.json'), /restore (\S+) from/, (name) => copy(`embedder/${name}`, name)],
  ['second-pooling-mode', 'embedder', set(POOLING, { pooling_mode_mean_tokens: true }), /restore the configs/, () => copy(`embedder/${POOLING}`, POOLING)],
  ['dense-resized', 'embedder', set('2_Dense/config.json', { out_features: 4 }), /restore the configs/, () => copy('embedder/2_Dense', '2_Dense')],
  ['prompt-renamed', 'embedder', set(PROMPTS, { default_prompt_name: 'find' }), /one of .*"(search)"/, (name) => set(PROMPTS, { default_prompt_name: name })],
  ['length-raised', 'embedder', set('sentence_bert_config.json', { max_seq_length: 512 }), /set it to (\d+)/, (length) => set('sentence_bert_config.json', { max_seq_length: Number(length) })],
  ['type-of-a-script', 'embedder', firstTyped('__main__'), /write "(\S+)"/, firstTyped],
  ['type-misspelt', 'embedder', firstTyped('sentence_transformers.models.Transformers'), /write "(\S+)"/, firstTyped],
  ['pooling-mode-misspelt', 'embedder', set(POOLING, { pooling_mode: 'clss' }), /write "(\w+)"/, (pooling_mode) => set(POOLING, { pooling_mode })],
  ['pooling-bom', 'embedder', withBom(POOLING), /without a byte-order mark/, () => withoutBom(POOLING)],

  ['vae-not-uploaded', 'sd', remove('vae'), /restore (\S+)\/ from/, (name) => copy(`sd/${name}`, name)],
  ['vae-not-named', 'sd', set(INDEX, { vae: undefined }), /add (".*\])/, (entry) => set(INDEX, JSON.parse(`{${entry}}`))],
  ['vae-class-wrong', 'sd', set(INDEX, { vae: ['diffusers', 'UNet2DModel'] }), /write (\w+) in model_index.json/, (name) => set(INDEX, { vae: ['diffusers', name] })],
  ['t5-in-place-of-clip', 'flux', copy('flux/text_encoder_2', 'text_encoder'), /restore (\S+)\/ from/, (name) => copy(`flux/${name}`, name)],
  ['class-mistyped', 'sd', set(INDEX, { vae: ['diffusers', 'AutoEncoderKL'] }), /write "(\w+)"/, (name) => set(INDEX, { vae: ['diffusers', name] })],
  ['checker-named', 'sd', set(INDEX, { feature_extractor: ['transformers', 'CLIPImageProcessor'] }), /set the entry to (\[.*\])/, (entry) => set(INDEX, { feature_extractor: JSON.parse(entry) })],
  ['unused-part-named', 'sd', set(INDEX, { controlnet: ['diffusers', 'ControlNetModel'] })],
  ['spare-folder', 'sd', copy('wide-vae', 'vae_2')],
  ['scheduler-of-another-class', 'sd', set('scheduler/scheduler_config.json', { _class_name: 'PNDMScheduler' })],
  ['scheduler-misnamed', 'sd', move('scheduler/scheduler_config.json', 'scheduler/config.json'), /rename (\S+) to (\S+)/, (from, to) => move(from, `scheduler/${to}`)],
  ['unet-misnamed', 'sd', move(UNET, 'unet/model.safetensors'), /as in (\S+)/, (name) => move('unet/model.safetensors', `unet/${name}`)],
  ['unet-variant-only', 'sd', move(UNET, UNET.replace('.', '.fp16.')), /take "\.fp16" out/, () => move(UNET.replace('.', '.fp16.'), UNET)],
  ['merges-not-uploaded', 'sd', remove('tokenizer/merges.txt'), /restore /, () => copy('sd/tokenizer', 'tokenizer')],
  ['prompt-length-lost', 'sd', set('tokenizer/tokenizer_config.json', { model_max_length: undefined }), /set model_max_length to (\d+) in (\S+)/, (length, name) => set(name, { model_max_length: Number(length) })],
  ['index-bom', 'sd', withBom(INDEX), /without a byte-order mark/, () => withoutBom(INDEX)],
  ['index-not-uploaded', 'sd', remove(INDEX), /restore (\S+) from/, (name) => copy(`sd/${name}`, name)],
  ...['sd', 'sdxl', 'flux'].map((name) => [`${name}-other-encoder`, name, copy('narrow-clip', 'text_encoder'), /from the same model/, () => copy(`${name}/text_encoder`, 'text_encoder')]),
  ...['sd', 'sdxl', 'flux'].map((name) => [`${name}-other-vae`, name, copy('wide-vae', 'vae'), /from the same model/, () => copy(`${name}/vae`, 'vae')]),
];

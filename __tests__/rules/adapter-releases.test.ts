import { attention, formats } from '../../src/rules/adapter/formats.js';
import { keys } from '../../src/rules/adapter/keys.js';
import { paths } from '../../src/rules/adapter/paths.js';
import { safetensors, testCheck } from '../support/checks.js';
import { factors } from '../support/parts.js';

const Q = 'model.layers.0.self_attn.q_proj';

const adapter = (fields = {}, shapes = factors(Q, 4)) => ({
  'adapter_config.json': { peft_type: 'LORA', r: 4, target_modules: ['q_proj'], ...fields },
  'adapter_model.safetensors': safetensors(
    Object.fromEntries(Object.entries(shapes).map(([name, shape]) => [name, ['F32', shape]])),
  ),
});
const member = (name, module = Q) => ({ [`base_model.model.${module}.${name}`]: [4, 64] });

/** "0.18/4.57" is peft 0.18 with transformers 4.57, and "-" names neither. */
const targetOf = (pair) =>
  pair.split('/').flatMap((version, i) => (/\d/.test(version) ? `${i ? 'transformers' : 'peft'}@${version}` : []));

/** A row is a name, a folder, where it loads, where it does not, and what is said there. */
function testRows(check, rows) {
  const casesOf = (name, from, pairs) =>
    pairs.split(' ').flatMap((pair) => (pair ? { name: `${name} in ${pair}`, from, target: targetOf(pair) } : []));
  testCheck(check, {
    from: adapter(),
    valid: rows.flatMap(([name, from, loads]) => casesOf(name, from, loads)),
    invalid: rows.flatMap(([name, from, , broken = '', subject, message, severity]) =>
      casesOf(name, from, broken).map((one) => ({ ...one, subjects: [subject], message, severity })),
    ),
  });
}

const TOKENS = {
  ...factors(Q, 4),
  'base_model.model.model.embed_tokens.token_adapter.trainable_tokens_delta': [1, 64],
};

// biome-ignore format: a table
testRows(keys, [
  ['a later method', adapter({ peft_type: 'HIRA' }, member('hira_A')), '0.20 -', '0.10 0.19', 'peft_type', 'peft 0.10 to 0.19 does not know the method'],
  ['a removed method', adapter({ peft_type: 'BONE' }, member('bone_block')), '', '0.13 0.19 -', 'peft_type', 'peft_type is BONE'],
  ['a key that is null', adapter({ eva_config: null }), '0.14', '0.10 0.13', 'unknown keys', 'has eva_config, which older releases do not know, so peft 0.10 to 0.13 refuses it'],
  ['a trainer’s note', adapter({ note: 'x' }), '0.14 -', '0.13', 'unknown keys', 'has note'],
  ['a key at its default', adapter({ qalora_group_size: 16, target_parameters: [], use_qalora: false }), '0.14'],
  ['a key in use', adapter({ trainable_token_indices: [1] }, TOKENS), '0.15', '0.14', 'trainable_token_indices', 'peft 0.14 ignores that key'],
  ['a key that may not matter', adapter({ ensure_weight_tying: true }), '0.18', '0.17', 'ensure_weight_tying', 'ignores', 'warning'],
  ['a key from the future', adapter({ peft_version: '9.0.0', novel: true, unused: null }), '', '-', 'novel', 'ignores', 'warning'],
  ['a later initialization', adapter({ init_lora_weights: 'pissa_niter_4' }), '0.11', '0.10', 'init_lora_weights', 'Unknown initialization'],
  ['one that peft does not list', adapter({ init_lora_weights: 'lora_ga' }), '0.19', '0.18', 'init_lora_weights', 'lora_ga'],
]);

testCheck(keys, {
  from: adapter(),
  target: 'peft@0.13',
  invalid: [
    {
      name: 'keys at their defaults',
      from: adapter({ eva_config: null, qalora_group_size: 16, peft_version: '0.22.0' }),
      subjects: ['unknown keys'],
      fix: 'safe',
      fixed: { 'adapter_config.json': { r: 4, qalora_group_size: undefined } },
    },
    {
      name: 'a key in use',
      from: adapter({ eva_config: null, exclude_modules: ['k_proj'] }),
      subjects: ['unknown keys'],
      fix: false,
    },
    { name: 'a note', from: adapter({ note: '' }), subjects: ['unknown keys'], fix: false },
  ],
});

const oft = (fields, name) => adapter({ peft_type: 'OFT', oft_block_size: 0, ...fields }, member(name));
const SERIES = { use_cayley_neumann: true, num_cayley_neumann_terms: 5 };
const ATTENTION = { ...factors('attn', 4), ...factors('attn.base_layer.out_proj', 4) };

// biome-ignore format: a table
testRows(formats, [
  ['the first OFT', oft({ oft_block_size: undefined }, 'oft_r'), '', '0.14 -', 'OFT format', 'first OFT format'],
  ['the second OFT', oft({}, 'oft_r'), '', '0.16 0.21', 'OFT format', /0.16 to 0.20 refuses it, and peft 0.21.* drops/],
  ['the third OFT', oft({ use_cayley_neumann: false }, 'oft_R.weight'), '0.16 -', '0.14 0.15', 'OFT format', 'newer OFT format'],
  ['the newer series', oft({ ...SERIES, peft_version: '0.18.1' }, 'oft_R.weight'), '0.18', '0.16 0.17', 'use_cayley_neumann', 'newer'],
  ['the older series', oft(SERIES, 'oft_R.weight'), '', '0.18', 'use_cayley_neumann', 'older'],
  ['the older series', oft(SERIES, 'oft_R.weight'), '', '0.17 -', 'use_cayley_neumann', 'older', 'warning'],
  ['a short series', oft({ ...SERIES, num_cayley_neumann_terms: 3 }, 'oft_R.weight'), '0.18'],
  ['AdaMSS', adapter({ peft_type: 'ADAMSS', random_seed: 0 }, member('adamss_A')), '0.20', '0.19', 'AdaMSS seed', 'random_seed'],
]);

// biome-ignore format: a table
testRows(attention, [
  ['attention', adapter({ peft_version: '0.22.0', target_modules: ['attn'] }, ATTENTION), '0.22', '0.21', 'out_proj', 'twice'],
]);

const of = (type) => ({ auto_mapping: { parent_library: `transformers.models.${type}.modeling_${type}` } });
const on = (type, modules, fields) =>
  adapter(
    { ...(type && of(type)), target_modules: modules.map((name) => name.split('.').at(-1)), ...fields },
    Object.assign({}, ...modules.map((name) => factors(name, 4, 64, 32))),
  );
const OLDER = 'language_model.model.layers.0.self_attn.q_proj';
const LAYER = 'encoder.layers.0.self_attn.q_proj';
const experts = (...names) => names.map((name) => `model.layers.0.block_sparse_moe.experts.0.${name}`);
const fused = (type, peft_version) =>
  on(type, ['model.layers.0.mlp.experts'], { target_modules: [], target_parameters: ['down_proj'], peft_version });

// biome-ignore format: a table
testRows(paths, [
  ['older paths', on('llava', [OLDER]), '0.15/4.51 0.16/4.52 0.18/5.3 0.19/5.6 -', '0.15/4.52 0.18/5.4 0.19/5.5 0.18', 'older paths', 'peft 0.10 to 0.15 with transformers 4.52 to 5.'],
  ['older paths of LoHa', adapter({ ...of('llava'), peft_type: 'LOHA' }, member('hada_w1_a', OLDER)), '', '- 0.22/5.4', 'older paths', '4.51 and older'],
  ['a model that kept them', on('llama4', [OLDER]), '0.15/4.52'],
  ['remote code', on('', [OLDER], { auto_mapping: { parent_library: 'transformers_modules.x.modeling_x' } }), '0.15/4.52'],
  ['a base known by name alone', on('', [OLDER], { base_model_name_or_path: 'a/llava-7b' }), '-', '0.15/4.52', 'older paths', '4.51', 'warning'],
  ['a target that spells them out', on('llava', [OLDER], { target_modules: 'language_model.*q_proj' }), '', '- 0.18/4.52', 'older paths', 'target_modules has'],
  ['Qwen2-VL', on('qwen2_vl', [Q]), '', '- 0.15/4.52', 'older paths', '4.51 and older'],
  ['its tower', on('qwen2_vl', ['visual.blocks.0.attn.qkv']), '', '0.21/5.6', 'older paths', '4.51 and older'],
  ['older paths of a tower', on('llava', [`vision_tower.vision_model.${LAYER}`]), '0.19/5.10 -', '0.18/5.17', 'older paths', '4.51 and older'],
  ['newer paths', on('llava', ['model.language_model.layers.0.self_attn.q_proj']), '0.14/4.52', '0.14/4.51 /4.51', 'newer paths', 'peft with transformers 4.40 to 4.51'],
  ['a nested tower', on('llava', [`model.vision_tower.vision_model.${LAYER}`]), '0.19/5.5 0.20/5.6', '0.19/5.6', 'tower', 'with "vision_model."'],
  ['a flat tower', on('llava', [`model.vision_tower.${LAYER}`]), '0.18/5.6', '0.18/5.5', 'tower', 'without "vision_model."'],
  ['each expert', on('mixtral', experts('w1', 'w2', 'w3')), '0.18/4.57 0.19/5.5 0.20/5.6', '0.18/5.0 0.19/5.6', 'experts', 'for each expert'],
  ['w1 without w3', on('mixtral', experts('w1')), '', '-', 'half of gate_up_proj', 'only one of the two'],
  ['shared experts', on('qwen2_moe', ['experts.0', 'shared_expert'].map((name) => `model.layers.0.mlp.${name}.down_proj`)), '-', '0.21', 'shared experts', 'drops some'],
  ['fused experts', fused('mixtral', '0.21.2'), '0.19/5.0 -', '0.22/4.57', 'experts', 'keeps apart'],
  ['their conversion', fused('mixtral', '0.21.2'), '0.19/5.5 0.20/5.1', '0.19/5.6 0.20/5.0', 'conversion', 'fails to convert'],
  ['newer factors', fused('mixtral', '0.21.2'), '', '0.18/5.0', 'order of factors', '0.19 and newer'],
  ['older factors', fused('mixtral', '0.18.1'), '', '- 0.19/5.0', 'order of factors', '0.18 and older'],
  ['gpt-oss', fused('gpt_oss', '0.18.1'), '0.18/4.57 -', '0.19/4.57', 'order of factors', '0.18 and older'],
]);

import { awq, llama, quantized, without } from '../../../scripts/checkpoints.js';
import { declaredScheme } from '../../../src/rules/quant/declared-scheme.js';
import { excludedModules } from '../../../src/rules/quant/excluded-modules.js';
import { unexcludedHead } from '../../../src/rules/quant/float-head.js';
import { unexcludedModules } from '../../../src/rules/quant/float-modules.js';
import { invalidPatterns } from '../../../src/rules/quant/invalid-patterns.js';
import { quantMethod } from '../../../src/rules/quant/quant-method.js';
import { staleSettings } from '../../../src/rules/quant/stale-settings.js';
import { compressedSettings } from '../../../src/rules/quant/transformers/compressed-settings.js';
import { refusedSettings } from '../../../src/rules/quant/transformers/refused-settings.js';
import { unreadSettings } from '../../../src/rules/quant/transformers/unread-settings.js';
import { undeclaredWeights } from '../../../src/rules/quant/undeclared-weights.js';
import { checkpointFiles, edit } from '../../support/checks.js';
import { testFixes, WARNING } from '../../support/fixes.js';
import { bnb4, bnbConfig, ctConfig, ctPacked, gptq, gptqConfig, group, INT4 } from '../../support/quantized.js';

const [CONFIG, FIELD] = ['config.json', 'quantization_config'];
const [plain, packed] = [checkpointFiles(llama()), checkpointFiles(awq(llama()))];
const UP = 'model.layers.2.mlp.up_proj';
const of = (model, options) => ({ from: checkpointFiles(model, options) });
const setting = (name, value) => [edit.set(CONFIG, [FIELD, name], value)];
const compressed = (isPacked) => quantized(llama(), ctConfig('pack-quantized', group(INT4)), ctPacked(), isPacked);
const bnb = checkpointFiles(quantized(llama(), bnbConfig(), bnb4));
const GONE = { [FIELD]: undefined };

// biome-ignore format: a table
testFixes(declaredScheme, plain, CONFIG, [
  ['floats', { [FIELD]: bnbConfig() }, 'plain', 'unsafe', GONE],
  ['weights behind pointers', { [FIELD]: bnbConfig() }, 'plain', false, undefined, of(llama(), { pointers: true })],
  ['lost scales', [], 'plain', false, undefined, of(without(quantized(llama(), bnbConfig(), (o, i) => ({ ...bnb4(o, i), weight: ['BF16', [(o * i) / 4, 1]] })), /weight\./))],
]);

// biome-ignore format: a table
testFixes(quantMethod, packed, CONFIG, [
  ['capitals', setting('quant_method', 'AWQ'), 'method spelling', 'safe', /"quant_method": "awq"/],
  ['no method', setting('quant_method', undefined), 'no method', 'unsafe', /"quant_method": "awq"/],
  ['no method over floats', { [FIELD]: { bits: 4 } }, 'no method', 'unsafe', GONE, { from: plain }],
  ['no settings over floats', { [FIELD]: {} }, 'no settings', 'unsafe', GONE, { from: plain }],
  ['no settings over packed weights', { [FIELD]: {} }, 'no settings', false],
]);

testFixes(unexcludedHead, checkpointFiles(compressed()), CONFIG, [
  ['an empty list', setting('ignore', []), 'float head', 'unsafe', /"ignore": \[\s*"lm_head"\s*\]/],
]);

// biome-ignore format: a table
testFixes(unexcludedModules, packed, CONFIG, [
  ['a module', [], 'float modules', 'unsafe', new RegExp(`"lm_head",\\s*"${UP}"`), of(compressed((name) => !name.startsWith(UP)))],
]);

// biome-ignore format: a table
testFixes(excludedModules, checkpointFiles(compressed()), CONFIG, [
  ['a name', setting('ignore', ['lm_head', UP]), 'excluded by ignore', 'unsafe', /"ignore": \[\s*"lm_head"\s*\]/],
  ['a pattern', setting('ignore', ['lm_head', 're:.*up_proj']), 'excluded by ignore', false],
]);

// biome-ignore format: a table
testFixes(invalidPatterns, checkpointFiles(compressed()), CONFIG, [
  ['a wildcard', setting('ignore', ['re:*lm_head']), 'refused pattern', 'unsafe', /"re:\.\*lm_head\$"/],
]);

// biome-ignore format: a table
testFixes(staleSettings, bnb, CONFIG, [
  ['another type', setting('bnb_4bit_quant_type', 'fp4'), 'bnb_4bit_quant_type', 'unsafe', /"bnb_4bit_quant_type": "nf4"/, { target: 'transformers@4.57' }],
]);

// biome-ignore format: a table
testFixes(refusedSettings, bnb, CONFIG, [
  ['a whole threshold', setting('llm_int8_threshold', 6), 'refused llm_int8_threshold', 'safe', /"llm_int8_threshold": 6\.0/],
  ['a dtype of torch', setting('bnb_4bit_compute_dtype', 'torch.bfloat16'), 'refused bnb_4bit_compute_dtype', 'safe', /: "bfloat16"/],
  ['a flag in quotes', setting('bnb_4bit_use_double_quant', 'false'), 'refused bnb_4bit_use_double_quant', 'safe', /double_quant": false/],
]);

testFixes(compressedSettings, checkpointFiles(compressed()), CONFIG, [
  ['a name for a list', setting('ignore', 'lm_head'), 'refused ignore', 'safe', /"ignore": \[\s*"lm_head"\s*\]/],
]);

// biome-ignore format: a table
testFixes(unreadSettings, checkpointFiles(compressed()), CONFIG, [
  ['a stale status', setting('quantization_status', 'frozen'), 'quantization_status', 'unsafe', /"quantization_status": "compressed"/, WARNING],
]);

const SIDECAR = { bits: 4, group_size: 32 };

// biome-ignore format: a table
testFixes(undeclaredWeights, checkpointFiles(quantized(llama(), gptqConfig(), gptq())), CONFIG, [
  ['the file of AutoGPTQ', [edit.unset(CONFIG, FIELD), edit.write('quantize_config.json', SIDECAR)], 'undeclared', 'unsafe', { [FIELD]: { ...SIDECAR, quant_method: 'gptq' } }, WARNING],
]);

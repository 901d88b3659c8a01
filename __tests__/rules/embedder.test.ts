import { llama } from '../../scripts/checkpoints.js';
import { embedderWidths } from '../../src/rules/pipeline/embedder-widths.js';
import { moduleFiles } from '../../src/rules/pipeline/module-files.js';
import { moduleOrder } from '../../src/rules/pipeline/module-order.js';
import { moduleSettings } from '../../src/rules/pipeline/module-settings.js';
import { moduleTypes } from '../../src/rules/pipeline/module-types.js';
import { routes } from '../../src/rules/pipeline/routes.js';
import { checkpointFiles, edit, safetensors, testCheck } from '../support/checks.js';

const [MODULES, SETTINGS] = ['modules.json', 'config_sentence_transformers.json'];
const [POOLING, DENSE, ROUTER] = ['1_Pooling/config.json', '2_Dense/config.json', '1_Router/router_config.json'];
const OWN = 'sentence_transformers.models';
const PATHS = { Transformer: '', Pooling: '1_Pooling', Router: '1_Router', Dense: '2_Dense' };

const listed = (...classes) =>
  classes.map((name, idx) => ({ idx, name: `${idx}`, path: PATHS[name], type: `${OWN}.${name}` }));
const from = {
  ...checkpointFiles(llama()),
  [MODULES]: listed('Transformer', 'Pooling', 'Dense'),
  [SETTINGS]: {},
  [POOLING]: { embedding_dimension: 64, pooling_mode: 'mean' },
  [DENSE]: { in_features: 64, out_features: 16, bias: false },
  '2_Dense/model.safetensors': safetensors({ 'linear.weight': ['F32', [16, 64]] }),
};
const typed = (type) => edit.set(MODULES, [1, 'type'], type);
const NEWER = edit.set(SETTINGS, '__version__', { sentence_transformers: '99.0.0' });
const WARNING = { severity: 'warning' };

const UNIMPORTABLE = [
  'Pooling',
  `${OWN}.Poling`,
  `${OWN}.pooling`,
  'sentence_transformers.Pooling',
  'sentence-transformers.models.Pooling',
  '__main__',
];

testCheck(moduleTypes, {
  from,
  valid: [{ change: [typed('pylate.models.Dense.Dense')] }, { change: [typed(`${OWN}.Novel`), NEWER] }],
  invalid: [
    ...UNIMPORTABLE.map((type) => ({
      change: [typed(type)],
      subjects: [`type ${type}`],
      help: `write "${OWN}.Pooling"`,
    })),
    { change: [typed('__main__.Weighted')], subjects: ['type __main__.Weighted'], help: /^put the class/ },
    { change: [typed(`${OWN}.Novel`)], subjects: [`type ${OWN}.Novel`] },
    { change: [typed(`${OWN}.Poling`), NEWER], subjects: [`type ${OWN}.Poling`] },
  ],
});

const ordered = (...classes) => ({ name: classes.join(', '), change: [edit.write(MODULES, listed(...classes))] });

// biome-ignore format: a table
testCheck(moduleOrder, {
  from,
  valid: [{ name: 'a reranker', change: [...ordered('Transformer').change, edit.set(SETTINGS, 'model_type', 'CrossEncoder')] }],
  invalid: [
    { ...ordered('Transformer'), subjects: ['order'], ...WARNING },
    { ...ordered('Transformer', 'Dense'), subjects: ['order'], message: 'no Pooling comes before' },
    { ...ordered('Pooling', 'Transformer'), subjects: ['order'], message: 'the first module is Pooling' },
    { change: [edit.set(MODULES, [2, 'name'], '1')], subjects: ['names'] },
  ],
});

// biome-ignore format: a table
testCheck(moduleSettings, {
  from,
  valid: [{ change: [edit.set(DENSE, 'note', 1)] }, { change: [edit.set(POOLING, 'novel', 1), NEWER] }],
  invalid: [
    { change: [edit.set(POOLING, 'include_promt', true)], subjects: ['1_Pooling keys'], help: '"include_prompt"' },
    { change: [edit.write('sentence_bert_config.json', { normalize: true })], subjects: [' keys'], ...WARNING, help: 'delete' },
    { change: [edit.set(POOLING, 'pooling_mode', 'average')], subjects: ['1_Pooling pooling_mode'] },
    { change: [edit.set(POOLING, 'pooling_mode', 'CLS')], subjects: ['1_Pooling pooling_mode'], help: '"cls"' },
    { change: [edit.set(DENSE, 'activation_function', '__main__.Swish')], subjects: ['2_Dense activation_function'], ...WARNING },
  ],
});

const [QUERY, DOCUMENT] = ['1_Router/query/config.json', '1_Router/document/config.json'];
const routed = {
  ...from,
  [MODULES]: listed('Transformer', 'Router', 'Dense'),
  [ROUTER]: {
    types: { query: `${OWN}.Pooling`, document: `${OWN}.Pooling` },
    structure: { query: ['query'], document: ['document'] },
    parameters: { default_route: 'document' },
  },
  [QUERY]: from[POOLING],
  [DOCUMENT]: from[POOLING],
};

// biome-ignore format: a table
testCheck(routes, {
  from: routed,
  invalid: [
    { change: [edit.unset(ROUTER, 'parameters')], subjects: [`${ROUTER} parameters`] },
    { change: [edit.set(ROUTER, 'structure', {})], subjects: [`${ROUTER} structure`] },
    { change: [edit.unset(ROUTER, ['types', 'query'])], subjects: [`${ROUTER} structure`], message: 'not in types' },
    { change: [edit.set(ROUTER, ['parameters', 'default_route'], 'doc')], subjects: [`${ROUTER} parameters`], help: '"document"' },
    { change: [edit.set(ROUTER, ['parameters', 'route_mappings'], { "('a', None)": 'b' })], subjects: [`${ROUTER} parameters`] },
  ],
});

testCheck(moduleFiles, {
  from: routed,
  invalid: [{ change: [edit.remove(QUERY), edit.remove(DOCUMENT)], subjects: ['routes'] }],
});

testCheck(embedderWidths, {
  from: routed,
  invalid: [
    { change: [edit.set(QUERY, 'pooling_mode', ['mean', 'max'])], subjects: ['2_Dense width'], message: 'gives 128' },
  ],
});

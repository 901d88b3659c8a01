import { expect, test } from '@jest/globals';
import { llama } from '../../scripts/checkpoints.js';
import { indirectImports } from '../../src/rules/code/indirect-imports.js';
import { mappedClasses } from '../../src/rules/code/mapped-classes.js';
import { checkpointFiles, edit, testCheck } from '../support/checks.js';
import { editJson, remove, saved, write } from '../support/files.js';
import { embedder, POINTER, pipeline, sayings } from '../support/parts.js';
import { findings } from '../support/run.js';

const RULE = ['missing-code'];
const MODEL = 'modeling_novel.py';
const CLASS = 'class NovelForCausalLM:\n    pass\n';
const AUTO_MAP = {
  AutoConfig: 'configuration_novel.NovelConfig',
  AutoModelForCausalLM: 'modeling_novel.NovelForCausalLM',
};
const CONFIG = {
  model_type: 'novel',
  architectures: ['NovelForCausalLM'],
  transformers_version: '4.57.6',
  auto_map: AUTO_MAP,
};
const CONFIG_CLASS = 'class NovelConfig:\n    pass\n';

const withCode = (text, fields = {}) =>
  write(write(saved(llama({ ...CONFIG, ...fields })), 'configuration_novel.py', CONFIG_CLASS), MODEL, text);

const from = {
  ...checkpointFiles(llama(CONFIG)),
  'configuration_novel.py': CONFIG_CLASS,
  [MODEL]: CLASS,
};
const source = (text) => edit.write(MODEL, text);
const set = (key, value) => edit.set('config.json', key, value);
const noCode = [edit.remove(MODEL), edit.remove('configuration_novel.py')];
const bare = [...noCode, edit.remove('tokenizer_config.json')];
const EMPTY =
  /^the folder has no Python files, but its configs name configuration_novel.py and modeling_novel.py, so loading fails$/;

const SOUND = [
  ['a class', `from .configuration_novel import NovelConfig\n${CLASS}`],
  ['CRLF', `from .configuration_novel import NovelConfig\n${CLASS}`.replaceAll('\n', '\r\n')],
  ['an import in a comment', `# from .gone import x\n${CLASS}`],
  ['an import of the class', 'from transformers import (\n    Other,  # (a note)\n    NovelForCausalLM,\n)\n'],
  ['an import under its name', 'from transformers import \\\n    LlamaForCausalLM as NovelForCausalLM\n'],
  ['an assignment', 'if True:\n    NovelForCausalLM: type = make()\n'],
  ['a star import', 'from somewhere import *\n'],
  ['a class after quotes in strings', `a = "it's \\"#"\nb = '''"""'''\n${CLASS}`],
  ['a file that imports itself', `from .modeling_novel import x\n${CLASS}`],
];

const BROKEN = [
  [
    `"""\n${CLASS}"""\nclass Other(Base):\n    x = NovelForCausalLM\n`,
    /neither defines nor imports NovelForCausalLM/,
    AUTO_MAP.AutoModelForCausalLM,
  ],
  ['', /neither defines nor imports/, AUTO_MAP.AutoModelForCausalLM],
  [`try:\n    from .kernels import x\nexcept ImportError:\n    pass\n${CLASS}`, /there is no kernels.py/, 'kernels.py'],
  [`"""\nfrom .example import x\n"""\n${CLASS}`, /there is no example.py/, 'example.py'],
  [`from ...utils import logging\n${CLASS}`, /imports from \.\.\.utils/, '..utils.py'],
  [`\ufeff${CLASS}`, /byte-order mark/],
  [Buffer.from(`\ufeff${CLASS}`, 'utf16le'), /not UTF-8/],
  [Buffer.from(`# café\n${CLASS}`, 'latin1'), /not UTF-8/],
  [`<<<<<<< HEAD\n${CLASS}=======\n>>>>>>> other\n`, /merge conflict/],
  [`${CLASS}#${'x'.repeat(4e6)}`, /past the limit of 4.0 MB/],
];

const IN_OTHER_FILES = [
  ['tokenizer_config.json', { AutoTokenizer: ['gone.Slow', null] }, 'gone.py', /^AutoTokenizer/],
  ['tokenizer_config.json', ['gone.Slow', 'modeling_novel.NovelForCausalLM'], 'gone.py', /^AutoTokenizer/, 'warning'],
  ['preprocessor_config.json', { AutoImageProcessor: 'gone.Images' }, 'gone.py', /^AutoImageProcessor/],
  ['processor_config.json', { AutoProcessor: 'a.b.C' }, 'a.b.C', /^"a.b.C" is not of the form/],
  ['processor_config.json', { AutoProcessor: '/elsewhere/code.C' }, '/elsewhere/code.py', / there is no/],
];

testCheck(mappedClasses, {
  from,
  others: undefined,
  valid: [
    ...SOUND.map(([name, text]) => ({ name, change: [source(text)] })),
    {
      change: [source(''), set('auto_map', { AutoConfig: 'owner/name--gone.Config' })],
      skipped: /^the code in another repository: "owner\/name"$/,
    },
    { name: 'a pointer', change: [source(POINTER)], skipped: 'modeling_novel.py is an LFS pointer' },
    {
      name: 'an export for another runtime',
      from: { 'config.json': from['config.json'], 'onnx/model.onnx': 'x' },
      skipped: 'another runtime',
    },
  ],
  invalid: [
    ...BROKEN.map(([text, message, subject = MODEL]) => ({
      name: message.source,
      change: [source(text)],
      subjects: [subject],
      message,
    })),
    ...IN_OTHER_FILES.map(([file, auto_map, subject, message, severity]) => ({
      change: [edit.write(file, { auto_map })],
      subjects: [subject],
      message,
      severity,
    })),
    { change: noCode, subjects: ['all'], message: EMPTY },
    { name: 'bare weights', change: bare, subjects: ['all'], severity: 'warning' },
    { name: 'bare weights that are required', change: bare, require: 'weights', subjects: ['all'] },
    {
      name: 'a pointer where weights are required',
      change: [source(POINTER)],
      require: 'weights',
      subjects: [MODEL],
      message: 'Git LFS',
    },
    {
      change: [set(['auto_map', 'AutoModel'], 'gone.NovelModel')],
      subjects: ['gone.py'],
      severity: 'warning',
      message: ' so AutoModel fails',
    },
    {
      change: [set('model_type', 'llama'), edit.remove(MODEL)],
      subjects: [MODEL],
      severity: 'warning',
      message: ' with trust_remote_code=True',
    },
  ],
});

const indirect = [
  source(`from .a import x\n${CLASS}`),
  edit.write('a.py', 'from .b import x\n'),
  edit.write('b.py', ''),
];
const savedBy5 = [...indirect, set('transformers_version', '5.0.0')];
const INDIRECT = {
  subjects: ['indirect'],
  severity: 'warning',
  message: /^modeling_novel.py reaches b.py .* so transformers 4/,
};

testCheck(indirectImports, {
  from,
  valid: [{ name: 'what transformers 5 saved', change: savedBy5 }],
  invalid: [
    { name: 'what transformers 4 saved', change: indirect, ...INDIRECT },
    {
      name: 'what transformers 4 must load',
      change: savedBy5,
      target: 'transformers@4',
      others: undefined,
      ...INDIRECT,
    },
  ],
});

test('an absent file is one error, at the line that names it, however often it is named', async () => {
  const folder = withCode(`from .configuration_novel import NovelConfig\n${CLASS}`);
  const found = (await findings(remove(folder, 'configuration_novel.py'))).filter(({ rule }) => RULE.includes(rule));
  expect(found).toMatchObject([
    { severity: 'error', file: 'config.json', excerpt: { text: expect.stringContaining('AutoConfig') } },
  ]);
});

test('imports are followed, and a finding has their line', async () => {
  const folder = write(
    withCode(`from .layers import x\n${CLASS}`, { transformers_version: '5.0.0' }),
    'layers.py',
    '\n\nfrom .ops.fast import y\n',
  );
  const found = (await findings(write(folder, 'ops/fast.py', ''))).filter(({ rule }) => RULE.includes(rule));
  expect(found).toMatchObject([
    { file: 'layers.py', line: 3, column: 7, help: expect.stringContaining('into a package') },
  ]);
});

test('the code of a pipeline, of its parts and of an embedder’s modules', async () => {
  const custom = editJson(pipeline(), 'model_index.json', (index) => {
    index._class_name = ['my_pipeline', 'MyPipeline'];
    index.unet = ['my_unet', 'MyUNet'];
  });
  expect(await sayings(write(custom, 'unet/my_unet.py', 'class Other: pass\n'), RULE)).toEqual([
    expect.stringMatching(/^error: .* there is no my_pipeline.py/),
    expect.stringMatching(/^error: unet\/my_unet.py neither defines nor imports MyUNet/),
  ]);
  const folder = editJson(embedder(), 'modules.json', ([first]) =>
    Object.assign(first, { type: 'custom_st.Transformer' }),
  );
  expect(await sayings(folder, RULE)).toEqual([expect.stringMatching(/^warning: .* unless a package of that name/)]);
  expect(await sayings(write(folder, 'custom_st.py', 'class Transformer: pass\n'), RULE)).toEqual([]);
});

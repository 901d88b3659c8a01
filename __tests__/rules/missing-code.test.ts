import { expect, test } from '@jest/globals';
import { llama } from '../../scripts/checkpoints.js';
import { lint } from '../../src/index.js';
import { editJson, read, remove, saved, scratch, write } from '../support/files.js';
import { embedder, POINTER, pipeline, sayings } from '../support/parts.js';
import { findings } from '../support/run.js';

const RULE = ['missing-code'];
const MODEL = 'modeling_novel.py';
const CLASS = 'class NovelForCausalLM:\n    pass\n';
const AUTO_MAP = {
  AutoConfig: 'configuration_novel.NovelConfig',
  AutoModelForCausalLM: 'modeling_novel.NovelForCausalLM',
};

function withCode(source = CLASS, fields = {}) {
  const config = { model_type: 'novel', architectures: ['NovelForCausalLM'], transformers_version: '4.57.6' };
  const folder = saved(llama({ ...config, auto_map: AUTO_MAP, ...fields }));
  return write(write(folder, 'configuration_novel.py', 'class NovelConfig:\n    pass\n'), MODEL, source);
}
const skipsOf = async (cwd) =>
  (await lint({ cwd })).checkpoints[0].skipped.filter(({ rule }) => RULE.includes(rule)).map(({ reason }) => reason);

test.each([
  ['a class', `from .configuration_novel import NovelConfig\n${CLASS}`],
  ['CRLF', `from .configuration_novel import NovelConfig\n${CLASS}`.replaceAll('\n', '\r\n')],
  ['an import in a comment', `# from .gone import x\n${CLASS}`],
  ['an import of the class', 'from transformers import (\n    Other,  # (a note)\n    NovelForCausalLM,\n)\n'],
  ['an import under its name', 'from transformers import \\\n    LlamaForCausalLM as NovelForCausalLM\n'],
  ['an assignment', 'if True:\n    NovelForCausalLM: type = make()\n'],
  ['a star import', 'from somewhere import *\n'],
  ['a class after quotes in strings', `a = "it's \\"#"\nb = '''"""'''\n${CLASS}`],
  ['a file that imports itself', `from .modeling_novel import x\n${CLASS}`],
])('sound: %s', async (_, source) => {
  expect(await sayings(withCode(source), RULE)).toEqual([]);
});

test.each([
  [`"""\n${CLASS}"""\nclass Other(Base):\n    x = NovelForCausalLM\n`, /neither defines nor imports NovelForCausalLM/],
  ['', /neither defines nor imports/],
  [`try:\n    from .kernels import x\nexcept ImportError:\n    pass\n${CLASS}`, /there is no kernels.py/],
  [`"""\nfrom .example import x\n"""\n${CLASS}`, /there is no example.py/],
  [`from ...utils import logging\n${CLASS}`, /imports from \.\.\.utils/],
  [`\ufeff${CLASS}`, /byte-order mark/],
  [Buffer.from(`\ufeff${CLASS}`, 'utf16le'), /not UTF-8/],
  [Buffer.from(`# café\n${CLASS}`, 'latin1'), /not UTF-8/],
  [`<<<<<<< HEAD\n${CLASS}=======\n>>>>>>> other\n`, /merge conflict/],
  [`${CLASS}#${'x'.repeat(4e6)}`, /past the limit of 4.0 MB/],
])('broken, case %#', async (source, message) => {
  const found = (await findings(withCode(source))).filter(({ rule }) => RULE.includes(rule));
  expect(found).toMatchObject([{ severity: 'error', message: expect.stringMatching(message) }]);
});

test('an absent file is one error, at the line that names it, however often it is named', async () => {
  const folder = withCode(`from .configuration_novel import NovelConfig\n${CLASS}`);
  const found = (await findings(remove(folder, 'configuration_novel.py'))).filter(({ rule }) => RULE.includes(rule));
  expect(found).toMatchObject([
    { severity: 'error', file: 'config.json', excerpt: { text: expect.stringContaining('AutoConfig') } },
  ]);
});

test('no code at all is one finding, and for bare weights a warning unless they are required', async () => {
  const cwd = remove(withCode(), MODEL, 'configuration_novel.py');
  const message = 'the folder has no Python files, but its configs name configuration_novel.py and modeling_novel.py';
  expect(await sayings(cwd, RULE)).toEqual([`error: ${message}, so loading fails`]);
  remove(cwd, 'tokenizer_config.json');
  expect(await sayings(cwd, RULE)).toEqual([expect.stringMatching(/^warning: /)]);
  expect(await sayings(cwd, RULE, { require: 'weights' })).toEqual([expect.stringMatching(/^error: /)]);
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

test('a file that is reached only through another is a warning for transformers 4 alone', async () => {
  const indirect = (fields) =>
    write(write(withCode(`from .a import x\n${CLASS}`, fields), 'a.py', 'from .b import x\n'), 'b.py', '');
  expect(await sayings(indirect(), RULE)).toEqual([expect.stringMatching(/^warning: modeling_novel.py reaches b.py/)]);
  const newer = indirect({ transformers_version: '5.0.0' });
  expect(await sayings(newer, RULE)).toEqual([]);
  expect(await sayings(newer, RULE, { target: 'transformers@4' })).toHaveLength(1);
});

test('code that only some callers need is a warning', async () => {
  const other = withCode(CLASS, { auto_map: { ...AUTO_MAP, AutoModel: 'gone.NovelModel' } });
  expect(await sayings(other, RULE)).toEqual([expect.stringMatching(/^warning: .* so AutoModel fails/)]);
  const builtIn = remove(withCode(CLASS, { model_type: 'llama' }), MODEL);
  expect(await sayings(builtIn, RULE)).toEqual([expect.stringMatching(/^warning: .* with trust_remote_code=True/)]);
});

test.each([
  ['tokenizer_config.json', { AutoTokenizer: ['gone.Slow', null] }, /^error: AutoTokenizer/],
  ['tokenizer_config.json', ['gone.Slow', 'modeling_novel.NovelForCausalLM'], /^warning: AutoTokenizer/],
  ['preprocessor_config.json', { AutoImageProcessor: 'gone.Images' }, /^error: AutoImageProcessor/],
  ['processor_config.json', { AutoProcessor: 'a.b.C' }, /^error: "a.b.C" is not of the form/],
  ['processor_config.json', { AutoProcessor: '/etc/passwd.C' }, /^error: .* there is no/],
])('auto_map in %s: %j', async (name, auto_map, saying) => {
  expect(await sayings(write(withCode(), name, { auto_map }), RULE)).toEqual([expect.stringMatching(saying)]);
});

test('code in another repository, or behind a pointer, is a stated skip', async () => {
  const elsewhere = withCode('', { auto_map: { AutoConfig: 'owner/name--gone.Config' } });
  expect(await sayings(elsewhere, RULE)).toEqual([]);
  expect(await skipsOf(elsewhere)).toEqual(['the code in another repository: "owner/name"']);
  const cwd = withCode(POINTER);
  expect(await sayings(cwd, RULE)).toEqual([]);
  expect(await skipsOf(cwd)).toEqual([expect.stringContaining('modeling_novel.py is an LFS pointer')]);
  expect(await sayings(cwd, RULE, { require: 'weights' })).toEqual([expect.stringMatching(/^error: .*stand-in/)]);
});

test('an export for another runtime needs no code', async () => {
  const cwd = write(write(scratch(), 'config.json', read(withCode(), 'config.json')), 'onnx/model.onnx', 'x');
  expect(await sayings(cwd, RULE)).toEqual([]);
  expect(await skipsOf(cwd)).toEqual([expect.stringContaining('another runtime')]);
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

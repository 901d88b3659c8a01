import { copyFileSync, readdirSync, renameSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { INDEX, llama, pointerText, shardName, TRACK_SAFETENSORS, writeCheckpoint } from '../../scripts/checkpoints.js';
import { lint } from '../../src/index.js';
import { openAttributes } from '../../src/sources/git/attributes.js';
import { action, hosted, push } from '../support/action.js';
import { withEnvironment } from '../support/environment.js';
import { remove, scratch, write } from '../support/files.js';
import { CONFLICTED, OID, POINTER } from '../support/pointers.js';
import { commandIn, runPrinted } from '../support/printed.js';
import { committed, link, repositoryWith, SHARD, script } from '../support/repository.js';
import { bundledCli, cli, commit, findings, git, verdicts } from '../support/run.js';

const RULE = 'lfs-mismatch';
const MIB = 2 ** 20;
const HEAD = { rev: 'HEAD' };

/** A model of pointers in `a`, with these further files and no other attributes. */
function withFiles(files, options = {}) {
  const root = write(repositoryWith(['a'], options), '.gitattributes', '');
  for (const [name, content] of Object.entries(files)) write(root, name, content);
  return root;
}
const tracked = (files = {}, options = {}) => withFiles({ '.gitattributes': TRACK_SAFETENSORS, ...files }, options);
const ofRule = async (cwd, options = HEAD) => (await findings(cwd, options)).filter(({ rule }) => rule === RULE);
const naming = (severity, text) => [{ rule: RULE, severity, message: expect.stringContaining(text) }];

describe.each([{ staged: true }, HEAD])('%j', (mode) => {
  test.each([
    ['no attributes', {}, true],
    ['another extension', { '.gitattributes': '*.bin filter=lfs' }, true],
    ['another filter', { '.gitattributes': '*.safetensors filter=other' }, true],
    ['unset below', { '.gitattributes': TRACK_SAFETENSORS, 'a/.gitattributes': `${SHARD} -filter` }, true],
    ['unspecified later', { '.gitattributes': `${TRACK_SAFETENSORS}a/** !filter` }, true],
    ["a neighbour's", { 'b/.gitattributes': TRACK_SAFETENSORS }, true],
    ['a macro defined below the top', { 'a/.gitattributes': '[attr]big filter=lfs\n*.safetensors big' }, true],
    ['at the top', { '.gitattributes': TRACK_SAFETENSORS }, false],
    ['nested, with CRLF', { 'a/.gitattributes': '/model-*.safetensors filter=lfs\r\n' }, false],
    ['a macro', { '.gitattributes': '[attr]big filter=lfs', 'a/.gitattributes': '*.safetensors big' }, false],
  ])('%s', async (_, files, isBroken) => {
    expect(await verdicts(committed(withFiles(files)), mode)).toEqual(isBroken ? [`error ${RULE}`] : []);
  });

  test('attributes that a clone does not get neither add the filter nor take it away', async () => {
    for (const [root, line, expected] of [
      [committed(withFiles({})), TRACK_SAFETENSORS, [`error ${RULE}`]],
      [committed(tracked()), '* -filter\n', []],
    ]) {
      for (const name of ['.gitattributes', 'a/.gitattributes', '.git/info/attributes']) write(root, name, line);
      const XDG_CONFIG_HOME = write(scratch(), 'git/attributes', line);
      git(root, 'config', 'core.attributesFile', join(XDG_CONFIG_HOME, 'git/attributes'));
      expect(await withEnvironment({ XDG_CONFIG_HOME }, () => verdicts(root, mode))).toEqual(expected);
    }
  });

  test('a sparse, partial clone needs only the attributes above the model', async () => {
    const origin = withFiles({ 'a/.gitattributes': `${shardName(1, 3)} filter=lfs`, 'z/.gitattributes': '* text' });
    git(committed(origin), 'config', 'uploadpack.allowFilter', 'true');
    const cwd = scratch();
    git(cwd, 'clone', '--filter=blob:none', '--sparse', `file://${origin}`, '.');
    git(cwd, 'sparse-checkout', 'set', 'a');
    expect(await findings(cwd, mode)).toMatchObject([{ rule: RULE, file: `a/${SHARD}` }]);
  });
});

test('the disk is not judged, and a commit is judged by its own attributes', async () => {
  const root = committed(withFiles({}));
  expect(await verdicts(root)).toEqual([]);
  commit(write(root, '.gitattributes', TRACK_SAFETENSORS));
  expect([await verdicts(root, HEAD), await verdicts(root, { rev: 'HEAD~' })]).toEqual([[], [`error ${RULE}`]]);
});

test('the hook and the Action fail, with a command that tracks the files', async () => {
  const root = withFiles({});
  git(root, 'add', '--all');
  const stdout = expect.stringContaining("`git lfs track '*.safetensors'`");
  expect(await cli(root, ['hook'])).toMatchObject({ status: 1, stdout });
  const github = await hosted();
  const event = push(
    github,
    (origin) => write(origin, 'good/tokenizer.model', POINTER) && write(origin, '.gitattributes', TRACK_SAFETENSORS),
  );
  const { report } = await action(github, event);
  expect(report.checkpoints[0].findings).toContainEqual(expect.objectContaining({ file: 'good/tokenizer.model' }));
});

test.each(
  [
    ['tokenizer.json'],
    [INDEX],
    ['config.json'],
    ['model.onnx'],
    ['onnx/model.onnx_data'],
    ['additional_chat_templates/tools.jinja'],
    ['bpe.codes', { 'a/tokenizer_config.json': { tokenizer_class: 'PhobertTokenizer' }, 'a/vocab.txt': 'a 1\n' }],
    ['tokenizer/spiece.model', { 'a/model_index.json': { _class_name: 'FluxPipeline' } }],
    ['q4.gguf'],
  ].map(([name, others = {}]) => [name, others]),
)('%s is covered, once', async (name, others) => {
  const root = committed(tracked({ ...others, [`a/${name}`]: pointerText(OID, 1e6) }));
  expect(await ofRule(root)).toMatchObject([{ severity: 'error', file: `a/${name}` }]);
});

test('files that no loader opens are not', async () => {
  const root = tracked({ 'a/photo.png': POINTER, 'a/training_args.bin': POINTER, 'a/data/train.bin': POINTER });
  expect(await verdicts(committed(root), HEAD)).toEqual([]);
});

test('each checkpoint of a folder names its own shards', async () => {
  const root = withFiles({});
  const nameOf = (number, total) => shardName(number, total, 'model.fp16');
  writeCheckpoint(join(root, 'a'), llama(), { pointers: true, index: 'model.safetensors.index.fp16.json', nameOf });
  const found = await ofRule(committed(root));
  expect(found.map(({ message }) => [/model-\{/.test(message), /fp16/.test(message)]).sort()).toEqual([
    [false, true],
    [true, false],
  ]);
});

test("behind a link it is the target's attribute, also from a subfolder", async () => {
  const root = tracked({ 'store/keep': '' });
  renameSync(join(root, 'a', SHARD), join(root, 'store/blob'));
  link(root, `a/${SHARD}`, '../store/blob');
  expect(await findings(join(committed(root), 'a'), HEAD)).toMatchObject([{ rule: RULE, file: '../store/blob' }]);
  commit(write(root, 'store/.gitattributes', 'blob filter=lfs'));
  expect(await verdicts(root, HEAD)).toEqual([]);
});

test.each([
  [10 * MIB, []],
  [10 * MIB + 1, naming('warning', 'Hub refuses a file over 10 MiB, and GitHub warns at 50 MiB')],
])('%d bytes outside LFS', async (size, expected) => {
  const root = withFiles({ 'a/model.tflite': '' }, { pointers: false });
  truncateSync(join(root, 'a/model.tflite'), size);
  expect(await findings(committed(root), HEAD)).toMatchObject(expected);
});

test('real content under the filter is a warning, and no filter runs', async () => {
  const [root, markers] = [committed(tracked({}, { pointers: false })), scratch()];
  const program = script(scratch(), 'filter', `touch '${markers}/ran'`);
  for (const key of ['clean', 'smudge', 'process']) git(root, 'config', `filter.lfs.${key}`, program);
  expect(await findings(root, { staged: true })).toMatchObject(naming('warning', 'git holds the content'));
  expect(readdirSync(markers)).toEqual([]);
});

test.each([
  [CONFLICTED, 'error invalid-shard'],
  ['', 'error missing-shard'],
])('a garbled or empty pointer is one finding: %#', async (text, expected) => {
  expect(await verdicts(committed(tracked({ [`a/${SHARD}`]: text })), HEAD)).toEqual([expected]);
});

test('against a base, the fault is old until it spreads', async () => {
  const root = committed(tracked({ 'a/model.onnx': POINTER }));
  const options = { ...HEAD, base: 'HEAD~', all: true };
  commit(root);
  expect(await findings(root, options)).toMatchObject([{ rule: RULE, new: false }]);
  copyFileSync(join(root, 'a/model.onnx'), join(root, 'a/other.onnx'));
  expect(await findings(committed(root), options)).toMatchObject([{ rule: RULE, new: true }]);
});

test('attributes that a partial clone lacks are a skip', async () => {
  const origin = committed(withFiles({ 'a/.gitattributes': TRACK_SAFETENSORS }));
  commit(write(remove(origin, 'a/.gitattributes'), '.gitattributes', '*.safetensors filter=lfs'));
  git(origin, 'config', 'uploadpack.allowFilter', 'true');
  const cwd = scratch();
  git(cwd, 'clone', '--filter=blob:none', `file://${origin}`, '.');
  const [checkpoint] = (await lint({ cwd, rev: 'HEAD~' })).checkpoints;
  expect(checkpoint.findings).toEqual([]);
  expect(checkpoint.skipped).toContainEqual({ rule: RULE, reason: expect.stringContaining('not in this clone') });
});

test('nothing is left in the temporary folder', async () => {
  const [root, TMPDIR] = [committed(tracked()), scratch()];
  expect(await bundledCli(root, ['--staged'], { TMPDIR, NODE_DISABLE_COMPILE_CACHE: '1' })).toMatchObject({
    status: 0,
  });
  expect(readdirSync(TMPDIR)).toEqual([]);
});

test('attributes stop at a submodule, and a path that climbs is refused', async () => {
  const files = { '.gitattributes': '*.a filter=lfs', 'sub/.gitattributes': '[attr]big filter=lfs\n*.b big' };
  const open = async (path) => files[path] && { size: files[path].length, read: async () => Buffer.from(files[path]) };
  const attributes = openAttributes(open, (path) => path === 'sub');
  try {
    const filters = await Promise.all(['x/é\n.a', 'sub/x.a', 'sub/x.b'].map(attributes.filterOf));
    expect(filters).toEqual(['lfs', 'unspecified', 'lfs']);
    await expect(attributes.filterOf('../x.a')).rejects.toThrow('no such path');
  } finally {
    attributes.close();
  }
});

test('the command for an unstaged file runs as printed, even if git ignores the file', async () => {
  const root = committed(write(repositoryWith(["it's a"]), '.gitignore', 'generation_config.json'));
  write(root, "it's a/generation_config.json", {});
  const [{ rule, help }] = await findings(root, { staged: true });
  expect(rule).toBe('unstaged-file');
  await runPrinted(root, commandIn(help, 'git add'));
  expect(await verdicts(root, { staged: true })).toEqual([]);
});

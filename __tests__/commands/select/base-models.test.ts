import { mkdirSync, readdirSync, renameSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { llama, writeCheckpoint } from '../../../scripts/checkpoints.js';
import { scratch, write } from '../../support/files.js';
import { loraShapes, writeAdapter } from '../../support/parts.js';
import { cli, commit, initRepository } from '../../support/run.js';
import { couldNotRun, hubOf, MODEL } from '../../support/servers.js';

const NARROW = llama({ hidden_size: 32 });
const [MAIN, TAGGED] = ['a'.repeat(40), 'b'.repeat(40)];

/** A cache in which `main` of org/model does not fit the adapter, and the tag `v1` does. */
function cacheAt(folder) {
  const stored = join(folder, 'models--org--model');
  mkdirSync(join(stored, 'blobs'), { recursive: true });
  for (const [ref, commit, model] of [
    ['main', MAIN, NARROW],
    ['v1', TAGGED, llama()],
  ]) {
    const snapshot = writeCheckpoint(join(stored, 'snapshots', commit), model);
    for (const name of readdirSync(snapshot)) {
      renameSync(join(snapshot, name), join(stored, 'blobs', ref + name));
      symlinkSync(`../../blobs/${ref}${name}`, join(snapshot, name));
    }
    write(stored, `refs/${ref}`, commit);
  }
  return folder;
}

function project(base_model_name_or_path, fields = {}, models = []) {
  const cwd = scratch();
  writeAdapter(join(cwd, 'lora'), { base_model_name_or_path, ...fields });
  for (const path of models) writeCheckpoint(join(cwd, path), NARROW);
  return cwd;
}

/** The adapter's base model, and whether it fits. */
async function used(cwd, args = [], env = {}) {
  const { checkpoints } = JSON.parse((await cli(cwd, ['--format=json', ...args], env)).stdout);
  const { baseModel, findings } = checkpoints.find(({ path }) => path.includes('adapter_model'));
  const isMismatch = findings.some(({ rule, severity }) => rule === 'base-mismatch' && severity === 'error');
  return baseModel && `${baseModel.origin} ${baseModel.path} ${isMismatch ? 'differs' : 'fits'}`;
}

test.each([
  ['org/model', undefined, 'cache org/model@aaaaaaa differs'],
  ['org/model', 'v1', 'cache org/model@bbbbbbb fits'],
  ['org/model', TAGGED, 'cache org/model@bbbbbbb fits'],
  [
    `/home/user/.cache/huggingface/hub/models--org--model/snapshots/${TAGGED}`,
    undefined,
    'cache org/model@bbbbbbb fits',
  ],
  ['org/model', 'v2', undefined],
  ['org/model', '../refs/main', undefined],
  ['org/other', undefined, undefined],
  ['org--model', undefined, undefined],
])('%s at %s in the Hub cache', async (name, revision, expected) => {
  expect(await used(project(name, { revision }), [], { HF_HUB_CACHE: cacheAt(scratch()) })).toBe(expected);
});

test.each([
  ['HUGGINGFACE_HUB_CACHE', '.'],
  ['HF_HOME', 'hub'],
  ['XDG_CACHE_HOME', 'huggingface/hub'],
])('%s gives the cache', async (variable, inside) => {
  const home = scratch();
  cacheAt(join(home, inside));
  expect(await used(project('org/model'), [], { HF_HUB_CACHE: '', [variable]: home })).toMatch(/^cache /);
});

test.each([
  ['org/Tiny', ['models/Tiny'], [], 'linted models/Tiny differs'],
  ['org/Tiny', ['models/org--Tiny'], ['lora', 'models/org--Tiny'], 'linted models/org--Tiny differs'],
  ['/workspace/Tiny/', ['models/Tiny'], [], 'linted models/Tiny differs'],
  ['org/Tiny', ['models/Tiny'], ['lora'], undefined],
  ['org/Tiny', ['models/Tiny'], ['lora', 'models'], undefined],
  ['org/Tiny', ['a/Tiny', 'b/Tiny'], [], undefined],
  ['org/Tiny', ['models/Other'], [], undefined],
])('%s among %j, with the paths %j', async (name, models, paths, expected) => {
  expect(await used(project(name, {}, models), paths)).toBe(expected);
});

test('an adapter cannot point outside the linted tree, unless the user names that place', async () => {
  const [cwd, secret] = [scratch(), writeCheckpoint(scratch(), NARROW)];
  const lora = writeAdapter(scratch(), { base_model_name_or_path: secret });
  expect(await used(cwd, [lora])).toBeUndefined();
  expect(await used(cwd, [lora, secret])).toMatch(/^tree .* differs$/);
  const linked = project('base');
  symlinkSync(secret, join(linked, 'base'));
  expect(await used(linked, ['lora'])).toBeUndefined();
});

test('--base-model beats the adapter’s own, and the report names the base or says how to', async () => {
  const cwd = project('base', {}, ['other']);
  expect((await cli(cwd, ['lora'])).stdout).toContain('nor in the Hub cache; to name one, pass --base-model PATH');
  writeCheckpoint(join(cwd, 'base'), llama());
  expect((await cli(cwd, ['lora'])).stdout).toContain('Used the base model in base.');
  expect(await used(cwd, ['lora', '--base-model', 'other/config.json'])).toBe('named other differs');
  expect((await cli(cwd, ['base', '--base-model', 'other'])).stdout).toContain('other was not used');
  expect((await cli(cwd, ['targets', 'lora', '--base-model', 'other'])).stdout).toMatch(/fails[\s\S]*model in other\./);
});

test('under --rev, a base model that is not committed is read from the disk', async () => {
  const cwd = initRepository(project('org/model'));
  commit(cwd);
  writeCheckpoint(join(cwd, 'other'), NARROW);
  expect(await used(cwd, ['--rev=HEAD', '--base-model=other'])).toBe('named other differs');
});

test.each(['absent', 'lora', ' '])('--base-model %j is a mistake', async (path) => {
  expect(await cli(project('base'), ['--base-model', path])).toEqual(couldNotRun('the base model'));
});

test('the Hub is asked only for a base model that the user names, and never by the hook', async () => {
  const hub = await hubOf(writeCheckpoint(scratch(), NARROW));
  const [cwd, env] = [initRepository(project('org/model')), { HF_ENDPOINT: hub.url }];
  expect(await used(cwd, [], env)).toBeUndefined();
  expect(await used(cwd, ['--base-model', MODEL], env)).toBe(`named ${MODEL} differs`);
  expect(await cli(cwd, ['hook', '--base-model', MODEL], env)).toEqual(couldNotRun('never uses the network'));
});

test('vLLM’s checks gain from a cached base', async () => {
  const cwd = writeAdapter(scratch(), { base_model_name_or_path: 'org/model', revision: 'v1' }, loraShapes(4, [3, 4]));
  const { stdout } = await cli(cwd, ['--target=vllm'], { HF_HUB_CACHE: cacheAt(scratch()) });
  expect(stdout).toContain('which vLLM’s class does not have under that path');
});

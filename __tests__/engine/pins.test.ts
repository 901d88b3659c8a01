import { expect, test } from '@jest/globals';
import { llama, writeCheckpoint } from '../../scripts/checkpoints.js';
import { lint } from '../../src/index.js';
import { editJson, remove, scratch, write } from '../support/files.js';
import { embedder, factors, pipeline, writeAdapter } from '../support/parts.js';
import { commit, findings, initRepository } from '../support/run.js';

const [RULE, LIST] = ['incompatible-pin', 'requirements.txt'];

/** transformers 4 ignores its rope_parameters. */
function savedBy5(folder = scratch()) {
  const rope_parameters = { rope_theta: 500000, rope_type: 'default' };
  writeCheckpoint(folder, llama({ rope_parameters, transformers_version: '5.17.0' }));
  return folder;
}

const pins = async (cwd, options = {}) => (await findings(cwd, options)).filter(({ rule }) => rule === RULE);

test.each([
  'transformers==4.57.6',
  'transformers == 4.51.*',
  'Transformers[torch]>=4.45,<5  # tested',
  'transformers~=4.46',
  'transformers (<5.0.0)',
  'transformers==4.52.0.dev0',
  'transformers>4.57.1,<4.58',
  'transformers==4.57.6 \\\r\n    --hash=sha256:0a',
])('%j cannot load what transformers 5 saved', async (line) => {
  const cwd = write(savedBy5(), LIST, `torch==2.4\n# transformers>=5\n${line}\n`);
  const [{ findings: found, status, targets }] = (await lint({ cwd })).checkpoints;
  expect(found.filter(({ rule }) => rule === RULE)).toMatchObject([
    {
      severity: 'warning',
      file: LIST,
      line: 3,
      message: expect.stringContaining('rope_parameters'),
      help: 'ask for transformers>=5.0',
    },
  ]);
  expect([status, targets[0].status]).toEqual(['passed', 'loads']);
});

test.each([
  'transformers',
  'transformers>=4.40',
  'transformers<=5.0.0',
  'transformers==5.3.0',
  'transformers==4.30.2',
  'transformers==99.0',
  'transformers==4.57.6; python_version < "3.10"',
  'transformers @ git+https://example.com/transformers@v4.57.6',
  'transformers>=>4',
  'transformers==4.57.1.',
  'transformers-stream-generator==4.57.6',
  'diffusers==0.30.0',
  '\0\ufffd',
])('%j is left alone', async (line) => {
  expect(await pins(write(savedBy5(), LIST, line))).toEqual([]);
});

test('damage that no release survives is not blamed on the pin, and does not hide it', async () => {
  const cwd = write(remove(savedBy5(), 'model.safetensors.index.json'), LIST, 'transformers==5.3.0');
  expect(await pins(cwd)).toEqual([]);
  expect(await pins(write(cwd, LIST, 'transformers==4.57.6'))).toHaveLength(1);
});

test('the settings turn it off', async () => {
  const cwd = write(write(savedBy5(), LIST, 'transformers<5'), '.shard-lint.json', { rules: { [RULE]: 'off' } });
  expect(await pins(cwd)).toEqual([]);
});

test('a pipeline answers for its parts', async () => {
  const cwd = editJson(pipeline(), 'unet/config.json', (config) =>
    Object.assign(config, { _class_name: 'WanTransformer3DModel' }),
  );
  expect(await pins(write(cwd, LIST, 'diffusers==0.32.2'))).toMatchObject([
    { message: expect.stringContaining('in unet/, older releases have no class'), help: 'ask for diffusers>=0.33' },
  ]);
});

test.each(['<3', { specifier: '<3', reason: 'tested' }])('an embedder that requires %j', async (requirement) => {
  const file = 'config_sentence_transformers.json';
  const cwd = write(
    embedder(),
    file,
    JSON.stringify({ requirements: { sentence_transformers: requirement } }, null, 1),
  );
  expect(await pins(cwd)).toMatchObject([{ file, line: 3, message: expect.stringContaining('safetensors') }]);
});

test('a change to the file touches the model beside it, and makes no other folder a model', async () => {
  const cwd = scratch();
  savedBy5(`${cwd}/model`);
  const base = commit(initRepository(cwd));
  commit(write(cwd, `app/${LIST}`, 'transformers<5'));
  expect((await lint({ cwd, base })).checkpoints).toEqual([]);
  commit(write(cwd, `model/${LIST}`, 'transformers<5'));
  expect(await pins(cwd, { base })).toMatchObject([{ file: `model/${LIST}`, new: true }]);
});

test('a pin of peft counts with the transformers that is pinned beside it', async () => {
  const shapes = factors('language_model.model.layers.0.self_attn.q_proj', 4);
  const auto_mapping = {
    base_model_class: 'LlavaForConditionalGeneration',
    parent_library: 'transformers.models.llava.modeling_llava',
  };
  const fields = { task_type: null, auto_mapping, target_modules: ['q_proj'] };
  const cwd = writeAdapter(scratch(), fields, shapes);
  expect(await pins(write(cwd, LIST, 'peft==0.15.2\ntransformers==4.51.3'))).toEqual([]);
  expect(await pins(write(cwd, LIST, 'peft==0.15.2\ntransformers==4.52.4'))).toMatchObject([{ line: 1 }, { line: 2 }]);
});

import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { llama, pointerText, writeCheckpoint } from '../../scripts/checkpoints.js';
import { diff } from '../../src/commands/diff.js';
import { inspect } from '../../src/commands/inspect.js';
import { lint } from '../../src/index.js';
import { reportMarkdown } from '../../src/report/markdown.js';
import { editJson, remove, scratch, write } from '../support/files.js';
import { embedder, loraShapes, pipeline, writeAdapter } from '../support/parts.js';
import { cli, commit, initRepository } from '../support/run.js';

const TEMPLATE = '{% for m in messages %}\n{{ m.content }}</s>\n{% endfor %}';

function chatModel(folder, { added = [], eos = '</s>', stop = 1, template = TEMPLATE, temperature = 0.6 } = {}) {
  const vocab = { '<s>': 0, '</s>': 1, a: 2, b: 3 };
  const added_tokens = ['<s>', '</s>', ...added].map((content, i) => ({
    id: vocab[content] ?? i + 2,
    content,
    special: true,
    normalized: false,
    single_word: false,
    lstrip: false,
    rstrip: false,
  }));
  writeCheckpoint(folder, llama());
  write(folder, 'tokenizer.json', { added_tokens, model: { type: 'BPE', vocab, merges: [] } });
  write(folder, 'tokenizer_config.json', {
    tokenizer_class: 'PreTrainedTokenizerFast',
    bos_token: '<s>',
    eos_token: eos,
  });
  write(folder, 'generation_config.json', { eos_token_id: stop, do_sample: true, temperature });
  return write(folder, 'chat_template.jinja', template);
}

const TUNED = {
  added: ['<|end|>'],
  eos: '<|end|>',
  stop: [1, 4],
  template: TEMPLATE.replace('</s>', '<|end|>'),
  temperature: 0.7,
};

/** Two folders, made by `before` and `after`. */
function pair(before, after) {
  const cwd = scratch();
  before(join(cwd, 'a'));
  after(join(cwd, 'b'));
  return cwd;
}
const summaries = async (cwd) => (await diff('a', 'b', { cwd })).changes.map(({ summary }) => summary);

test('diff shows the vocabulary, the special and stop tokens, the template and the settings', async () => {
  expect(await summaries(pair(chatModel, (folder) => chatModel(folder, TUNED)))).toEqual([
    'vocabulary: 4 tokens to 5',
    'eos_token: </s> to <|end|>',
    '1 token added: <|end|>',
    'stops at: </s> (1) to </s> (1) and <|end|> (4)',
    'chat template changed, first in line 2: `.content }}</s>\\n{% endfor %}` to `.content }}<|end|>\\n{% endfor %}`',
    'generation_config.json temperature: 0.6 to 0.7',
    '4 files changed: chat_template.jinja, generation_config.json, tokenizer.json and tokenizer_config.json',
  ]);
});

test('the same folder has no changes, and a template that only moved is not a changed template', async () => {
  expect(await summaries(pair(chatModel, chatModel))).toEqual([]);
  const inline = (folder) =>
    editJson(remove(chatModel(folder), 'chat_template.jinja'), 'tokenizer_config.json', (settings) => {
      settings.chat_template = TEMPLATE.replaceAll('\n', '\r\n');
    });
  expect(await summaries(pair(inline, chatModel))).toEqual([
    '1 file added: chat_template.jinja',
    '1 file changed: tokenizer_config.json',
  ]);
});

test('behind pointers, a changed vocabulary is named and said to be unread', async () => {
  const pointed = (oid) => (folder) => write(chatModel(folder), 'tokenizer.json', pointerText(oid.repeat(64), 9000));
  const { changes, skipped } = await diff('a', 'b', { cwd: pair(pointed('a'), pointed('b')) });
  expect(changes).toMatchObject([{ kind: 'file', names: ['tokenizer.json'] }]);
  expect(skipped).toEqual([expect.stringContaining('what changed in tokenizer.json')]);
  expect(await summaries(pair(pointed('a'), pointed('a')))).toEqual([]);
});

test('diff shows an adapter’s rank and targets, in any order and behind pointers', async () => {
  const lora = (fields) => (folder) => writeAdapter(folder, fields, loraShapes(fields.r), { pointers: true });
  const changed = lora({ r: 8, target_modules: ['v_proj', 'o_proj', 'q_proj'] });
  expect(await summaries(pair(lora({}), changed))).toEqual(
    expect.arrayContaining(['adapter rank: 4 to 8', '1 adapter target added: o_proj']),
  );
  expect(await summaries(pair(lora({}), lora({ target_modules: ['v_proj', 'q_proj'] })))).toEqual([
    '1 file changed: adapter_config.json',
  ]);
});

test('diff compares two pipelines part by part, and two embedders’ pooling', async () => {
  const changed = (folder) => {
    editJson(pipeline(folder), 'model_index.json', (index) => index.scheduler.splice(1, 1, 'PNDMScheduler'));
    editJson(folder, 'scheduler/scheduler_config.json', (config) => Object.assign(config, { steps_offset: 1 }));
    editJson(folder, 'vae/config.json', (config) => Object.assign(config, { latent_channels: 16 }));
  };
  expect(await summaries(pair(pipeline, changed))).toEqual([
    'part scheduler: DDIMScheduler to PNDMScheduler',
    'scheduler/scheduler_config.json steps_offset: absent to 1',
    '2 files changed: model_index.json and scheduler/scheduler_config.json',
    'vae: config latent_channels: 4 to 16',
  ]);
  await expect(summaries(pair(pipeline, chatModel))).rejects.toThrow('only with another');
  const mean = (folder) => write(embedder(folder), '1_Pooling/config.json', { word_embedding_dimension: 64 });
  expect(await summaries(pair(embedder, mean))).toContain('part 1_Pooling: Pooling (cls) to Pooling (mean)');
});

test('inspect shows the folder, once', async () => {
  const cwd = writeCheckpoint(chatModel(scratch(), TUNED), llama(), {
    shards: 1,
    index: null,
    nameOf: () => 'model.fp16.safetensors',
    tokenizer: false,
  });
  const { stdout } = await cli(cwd, ['inspect', '.']);
  expect(stdout).toContain(
    '  vocabulary    5 tokens\n  special       bos <s>, eos <|end|>\n  stops at      </s> (1) and <|end|> (4)\n  chat template default\n',
  );
  expect(stdout.match(/vocabulary/g)).toHaveLength(1);
  expect(await inspect('.', { cwd: writeAdapter(scratch(), { rank_pattern: { x: 8 } }) })).toMatchObject([
    { adapter: { method: 'LORA', rank: 4, otherRanks: [8], alpha: 8, targets: ['q_proj', 'v_proj'], base: 'base' } },
  ]);
  const [whole] = await inspect('.', { cwd: pipeline() });
  expect(whole).toMatchObject({ path: 'model_index.json', pipeline: 'StableDiffusionPipeline', skipped: [] });
});

test('the comment shows a changed template as text, and what an added folder holds', async () => {
  const cwd = initRepository(scratch());
  chatModel(join(cwd, 'chat'));
  const base = commit(cwd);
  write(cwd, 'chat/chat_template.jinja', `@someone \`<img src=x>${TEMPLATE}`);
  writeAdapter(join(cwd, 'lora'));
  commit(cwd);
  const comment = reportMarkdown(await lint({ cwd, base }));
  expect(comment).toContain("to `@someone '<img src=x>{% for m in messages %}");
  expect(comment).toMatch(/What it holds\*\*\n\n- adapter: LORA, rank 4, alpha 8\n- targets: `q_proj` and `v_proj`/);
});

test('diff says that a part has lost or gained its weights', async () => {
  const lacking = (folder) => remove(pipeline(folder), 'vae');
  expect(await summaries(pair(pipeline, lacking))).toContain('vae: weights removed');
  expect(await summaries(pair(lacking, pipeline))).toContain('vae: weights added');
});

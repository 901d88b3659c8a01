import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { llama, pointerText, writeCheckpoint } from '../../scripts/checkpoints.js';
import { ggufFile, ggufLlama, writeSparse } from '../../scripts/weight-files.js';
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
    expect.stringMatching(/^prompt for several turns changed; it also differs for one user turn, a system turn/),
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
  expect(stdout).toContain(
    '  prompt        | What is the capital of Peru?<|end|>↵\n                | It is Lima.<|end|>↵\n',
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
  expect(comment).toContain('Prompt after:\n\n```text\n@someone `<img src=x>What is the capital of Peru?</s>↵\n');
  expect(comment).toMatch(/What it holds\*\*\n\n- adapter: LORA, rank 4, alpha 8\n- targets: `q_proj` and `v_proj`/);
});

test('diff says that a part has lost or gained its weights', async () => {
  const lacking = (folder) => remove(pipeline(folder), 'vae');
  expect(await summaries(pair(pipeline, lacking))).toContain('vae: weights removed');
  expect(await summaries(pair(lacking, pipeline))).toContain('vae: weights added');
});

const edited = (template, more) => pair(chatModel, (folder) => chatModel(folder, { template, ...more }));
const promptChange = async (cwd) => (await diff('a', 'b', { cwd })).changes.find(({ kind }) => kind === 'prompt');

test('diff shows the prompt before and after', async () => {
  const { stdout } = await cli(edited(TEMPLATE.replace('</s>', ' <s>')), ['diff', 'a', 'b']);
  expect(stdout).toContain('  prompt before | What is the capital of Peru?</s>↵\n                | It is Lima.</s>↵\n');
  expect(stdout).toContain('  prompt after  | What is the capital of Peru? <s>↵\n');
});

test('a special token changes the prompt only where the template writes it', async () => {
  const same = await promptChange(edited(TEMPLATE, { eos: 'b' }));
  expect(same).toEqual({ kind: 'prompt', summary: 'prompt: the 6 sample conversations render the same' });
  const template = '{{ messages[-1].content }}{{ eos_token }}';
  const withEos = (eos) => (folder) => chatModel(folder, { template, eos });
  const change = await promptChange(pair(withEos('</s>'), withEos('b')));
  expect(change).toMatchObject({ from: 'And of Norway?</s>', to: 'And of Norway?b' });
});

test('diff names the one conversation that differs, a failure, and what it could not render', async () => {
  expect((await promptChange(edited(`{{ 'T' if tools }}${TEMPLATE}`))).names).toEqual(['a tool call']);
  const { summary, to } = await promptChange(edited(TEMPLATE.replace('m.content', 'n.content')));
  expect([summary, to]).toEqual([expect.stringContaining('now fails, as n is undefined'), undefined]);
  const { skipped } = await diff('a', 'b', { cwd: edited('{{ lipsum() }}') });
  expect(skipped).toContain('the prompt: it uses lipsum(), which the renderer lacks');
  const [inspection] = await inspect('b', { cwd: edited('{{ a.b }}') });
  expect(inspection.skipped).toContain('the prompt: the chat template fails, as a is undefined');
});

test('diff names a conversation that now fails, beside those that read differently', async () => {
  const { summary, to } = await promptChange(edited(`{{ raise_exception('No') if tools }}Hi ${TEMPLATE}`));
  expect(summary).toMatch(/^prompt for several turns changed; it also differs for .*; it now fails for a tool call$/);
  expect(to).toMatch(/^Hi /);
});

test('a long prompt is cut around its first difference', async () => {
  const long = (word) => (folder) => chatModel(folder, { template: `{{ 'a\\n' * 500 }}${word}{{ 'b' * 9000 }}` });
  const { from, to } = await promptChange(pair(long('old'), long('new')));
  expect([from, to]).toEqual([expect.stringMatching(/^…(a\n)+oldb+…$/), expect.stringMatching(/^…(a\n)+newb+…$/)]);
  expect(to.length).toBeLessThan(1600);
});

test('a prompt stays text in a terminal and in Markdown', async () => {
  const cwd = edited("{{ '```\\n::error::\\x1b[2J\\r@someone <img>' }}");
  expect((await cli(cwd, ['diff', 'a', 'b'])).stdout).toContain('  | :\\u003aerror::\\u001b[2J\\u000d@someone <img>\n');
  const { stdout } = await cli(cwd, ['diff', '--format', 'markdown', 'a', 'b']);
  expect(stdout).toContain('Prompt after:\n\n````text\n```↵\n:\\u003aerror::\\u001b[2J\\u000d@someone <img>\n````\n');
});

test('the template inside a GGUF file is shown too', async () => {
  const cwd = scratch();
  for (const [name, text] of Object.entries({ 'a.gguf': TEMPLATE, 'b.gguf': `>${TEMPLATE}` })) {
    const model = ggufLlama();
    writeSparse(
      join(cwd, name),
      ggufFile({ ...model, keys: { ...model.keys, 'tokenizer.chat_template': ['string', text] } }),
    );
  }
  const [{ prompt }] = await inspect('a.gguf', { cwd });
  expect(prompt).toBe('What is the capital of Peru?</s>\nIt is Lima.</s>\nAnd of Norway?</s>\n');
  expect((await diff('a.gguf', 'b.gguf', { cwd })).changes.at(-1)).toMatchObject({ from: prompt, to: `>${prompt}` });
});

// The published chat templates that trl ships, whole and with one word misspelt, against transformers' own rendering.
import { createHash } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { transformSync } from '@swc/core';
import { llama, writeCheckpoint } from '../checkpoints.js';
import { askPython, ROOT, uv } from '../environments.js';
import { chatFiles } from '../tokenizers.js';
import { figureBy } from './figures.js';
import { hasError, lint } from './lint.js';

const TRL = 'trl==1.21.0';
const SLIPS = 400;
const TOKENS = { bos_token: '<|im_start|>', eos_token: '<|im_end|>', pad_token: '<|endoftext|>' };

/** The command shows one prompt, and cuts it. So the renderer is loaded from its source. */
async function loadRenderer(folder) {
  const isNeeded = (name) => /^(formats\/(template\/|limits)|util\/).*\.ts$/.test(name);
  for (const name of readdirSync(join(ROOT, 'src'), { recursive: true }).filter(isNeeded)) {
    const path = join(folder, name.replace(/ts$/, 'js'));
    const jsc = { parser: { syntax: 'typescript' }, target: 'es2022' };
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, transformSync(readFileSync(join(ROOT, 'src', name), 'utf8'), { jsc }).code);
  }
  writeFileSync(join(folder, 'package.json'), '{ "type": "module" }');
  symlinkSync(join(ROOT, 'node_modules'), join(folder, 'node_modules'));
  const load = (name) => import(pathToFileURL(join(folder, 'formats/template', name)).href);
  return { ...(await load('template.js')), ...(await load('conversations.js')) };
}

function published(folder) {
  uv(['pip', 'install', '--no-deps', '--target', folder, TRL]);
  const templates = join(folder, 'trl/chat_templates');
  return readdirSync(templates)
    .filter((name) => name.endsWith('.jinja'))
    .sort()
    .map((name) => ({ label: name, text: readFileSync(join(templates, name), 'utf8') }));
}

/** A letter of any word in a tag is dropped, doubled, changed, or swapped with the next. */
function withSlip(templates, seed) {
  const dice = createHash('sha256').update(seed).digest();
  const draw = (items, die) => items[dice.readUInt32BE(4 * die) % items.length];
  const original = draw(templates, 0);
  const { text } = original;
  const words = [...text.matchAll(/\{\{.*?\}\}|\{%-?\s*\w+.*?%\}/gs)].flatMap(({ 0: tag, index }) =>
    [...tag.matchAll(/(?<![\\\w]|\{%-?\s*)[a-z_]{4,}\b/g)].map((word) => ({ word: word[0], at: index + word.index })),
  );
  const { word, at } = draw(words, 1);
  const i = draw(
    [...word.slice(1)].map((_, place) => place),
    2,
  );
  const [here, next] = [word[i], word[i + 1]];
  const slip = word.slice(0, i) + draw([next, here + here + next, `${here}q`, next + here], 3) + word.slice(i + 2);
  const label = `${original.label} with ${slip} for ${word} at ${at}`;
  return { label, original, word, text: text.slice(0, at) + slip + text.slice(at + word.length) };
}

function writeModel(folder, text) {
  writeCheckpoint(folder, llama({ num_hidden_layers: 1, vocab_size: 6, eos_token_id: 5 }), { shards: 1 });
  const files = chatFiles();
  Object.assign(files['tokenizer_config.json'], TOKENS);
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), JSON.stringify(content));
  writeFileSync(join(folder, 'chat_template.jinja'), text);
}

export async function trial({ folder: kept, seed, only }) {
  const folder = join(kept, String(Date.now()));
  const { parseTemplate, conversationsIn, variablesOf, shows, QUESTION } = await loadRenderer(join(folder, 'source'));
  const sound = published(join(folder, 'trl')).filter(({ label }) => only.test(label));
  if (!sound.length) return [];
  const slipped = Array.from({ length: SLIPS }, (_, i) => withSlip(sound, `${seed} ${i}`));
  const cases = [...sound, ...slipped];
  const conversations = [{}, { hasParts: true }].flatMap((form) => Object.values(conversationsIn(form)));
  const chats = conversations.map((chat) => variablesOf(chat, new Map(Object.entries(TOKENS))));
  const input = cases.map(({ text }) => JSON.stringify({ template: text, chats })).join('\n');
  const answers = askPython(['transformers'], 'accuracy.render_templates', [], { input });
  for (const [i, { text }] of cases.entries()) writeModel(join(folder, String(i)), text);
  const reports = lint(folder, Object.keys(cases));
  for (const [i, one] of cases.entries()) {
    const template = parseTemplate(one.text);
    // The tiny vocabulary fits few of the templates, which is a warning of its own.
    const isOfRendering = ({ rule, message }) => rule === 'invalid-chat-template' && !message.includes('ends a turn');
    const findings = reports[i].findings.filter(isOfRendering);
    Object.assign(one, { theirs: answers[i], ours: chats.map((chat) => template.render(chat)), findings });
  }

  /** Of the chats in the first form that the whole template takes: 0 is one turn, and 1 several. */
  const keeps = ({ original, theirs }, which) => {
    const at = which + (shows(original.theirs[0], QUESTION) ? 0 : chats.length / 2);
    return conversations[at].turns.every((turn) => shows(theirs[at], turn) || !shows(original.theirs[at], turn));
  };
  const figure = figureBy((one) => `${one.label}: ${one.findings[0]?.message ?? 'no finding'}`);
  const agrees = ({ ours, theirs }) => ours.every(({ unsure, prompt }, i) => unsure || prompt === theirs[i].prompt);
  const [working, broken] = [true, false].map((works) => slipped.filter((one) => keeps(one, 0) === works));
  const later = working.filter((one) => !keeps(one, 1));
  return [
    figure('the same prompts and failures as transformers', 100, cases, agrees),
    figure('published: every chat is rendered', 98, sound, ({ ours }) => !ours.some(({ unsure }) => unsure)),
    figure('published: no finding', 100, sound, ({ findings }) => !findings.length),
    figure('slip that breaks one turn: an error', 90, broken, hasError),
    figure('slip that breaks a later turn: a finding', 90, later, ({ findings }) => findings.length),
    figure('slip that leaves one turn working: no error', 100, working, (one) => !hasError(one)),
  ];
}

import { type JsonPath, objectIn } from '../formats/json/json.js';
import { LIMITS } from '../formats/limits.js';
import type { SpecialTokens } from '../formats/template/markers.js';
import type { Template } from '../formats/template/template.js';
import { MODULES } from '../loaders/sentence-transformers.js';
import type { JsonFile } from './checkpoint.js';
import type { Fact } from './context.js';
import type { ModelFolder } from './model-folder.js';
import { withoutDvc } from './roles.js';
import { readStrictText } from './strict-text.js';
import { tokenizer } from './tokenizer/tokenizer.js';
import { isUnfetched } from './unread.js';

export interface StoredTemplate {
  /** "default", the name by which a caller asks for it, or "processor" for the one that a processor prefers. */
  readonly name: string;
  readonly file: JsonFile;
  /** Its place, where the file is JSON. */
  readonly key?: JsonPath;
  /** What stands there: its text, unless that could not be had or the file is wrong. */
  readonly value?: unknown;
  /** Undefined unless the value is text within the size limit. */
  readonly template?: Template;
}

const EXTRA_FOLDER = 'additional_chat_templates';

async function inFiles(folder: ModelFolder): Promise<StoredTemplate[]> {
  const extras = folder.folders.includes(EXTRA_FOLDER) ? (await folder.at(EXTRA_FOLDER)).names : [];
  const paths = new Map(
    extras.filter((name) => /^[^.].*\.jinja$/.test(name)).map((name) => [name.slice(0, -6), `${EXTRA_FOLDER}/${name}`]),
  );
  const hasMain = folder.names.some((name) => withoutDvc(name) === 'chat_template.jinja');
  const named = hasMain ? new Map([['default', 'chat_template.jinja'], ...paths]) : paths;
  const stored: StoredTemplate[] = [];
  for (const [name, path] of named) {
    const file = await readStrictText(folder, path);
    stored.push({ name, file, value: file.text });
  }
  return stored;
}

/** A text, a list of `{ name, template }`, or texts by name. */
export function inJson(file: JsonFile, name: string): StoredTemplate[] {
  const value = objectIn(file)?.chat_template;
  const key = ['chat_template'];
  if (value === undefined || value === null) return [];
  if (typeof value !== 'object') return [{ name, file, key, value }];
  return Object.entries(value).map(([step, entry]) => {
    if (!Array.isArray(value)) return { name: step, file, key: [...key, step], value: entry };
    const isNamed = typeof entry?.name === 'string' && 'template' in entry;
    const place = [...key, Number(step)];
    if (!isNamed) return { name, file, key: place, value: [entry] };
    return { name: entry.name, file, key: [...place, 'template'], value: entry.template };
  });
}

async function forProcessor(folder: ModelFolder): Promise<StoredTemplate[]> {
  const has = (name: string): boolean => folder.names.includes(name);
  const inline = has('processor_config.json') ? inJson(await folder.json('processor_config.json'), 'processor') : [];
  const hasProcessor = has('processor_config.json') || has('preprocessor_config.json');
  if (inline.length || !hasProcessor || !has('chat_template.json')) return inline;
  const file = await folder.json('chat_template.json');
  const stored = inJson(file, 'processor');
  return stored.length ? stored : [{ name: 'processor', file, value: file.json?.value }];
}

/** The templates that a loader would use. Files win over tokenizer_config.json, whose template is then never read. */
export const chatTemplates: Fact<StoredTemplate[]> = async ({ folder }) => {
  const stored = await inFiles(folder);
  if (!stored.length && folder.names.includes('tokenizer_config.json')) {
    stored.push(...inJson(await folder.json('tokenizer_config.json'), 'default'));
  }
  stored.push(...(await forProcessor(folder)));
  if (!stored.length) return [];
  const { parseTemplate } = await import('../formats/template/template.js');
  const parsed: StoredTemplate[] = [];
  for (const one of stored) {
    const text = typeof one.value === 'string' && one.value.length <= LIMITS.templateBytes ? one.value : undefined;
    parsed.push(text === undefined ? one : { ...one, template: parseTemplate(text) });
  }
  return parsed;
};

/** It serves a conversation that asks for no template by name. */
export const isDefault = ({ name }: StoredTemplate): boolean => name === 'default' || name === 'processor';

export const defaultTemplate = (stored: readonly StoredTemplate[]): Template | undefined =>
  (stored.find(({ name }) => name === 'default') ?? stored.find(({ name }) => name === 'processor'))?.template;

/** It keeps the template of its base model, and renders no chat. */
export const isEmbedder: Fact<boolean> = ({ folder }) => folder.names.includes(MODULES);

/** @limit Chat templates that are rendered in one folder. */
export const MAX_RENDERED = 8;

export interface TemplateTokens {
  readonly special: SpecialTokens;
  /** The roles that the tokenizer is certain to have no token for. */
  readonly lacking: readonly string[];
}

/** Where the start and end tokens are not known, their names stand for them, so that no template fails on their account. */
export const withUsualTokens = (special: SpecialTokens): SpecialTokens =>
  new Map([['bos_token', '<bos_token>'], ['eos_token', '<eos_token>'], ...special]);

/** The special tokens that a template is rendered with. */
export const templateTokens: Fact<TemplateTokens> = async ({ ask }) => {
  const known = (await ask(chatTemplates)).length ? await ask(tokenizer) : undefined;
  const isRead = known && objectIn(known.settingsFile) && !known.legacyFiles.some(isUnfetched);
  // A tokenizer's own code may set any token.
  if (!isRead || known.settings.auto_map) return { special: withUsualTokens(known?.special ?? new Map()), lacking: [] };
  const { special, settings } = known;
  return {
    special,
    lacking: ['bos_token', 'eos_token'].filter((role) => settings[role] === null && !special.has(role)),
  };
};

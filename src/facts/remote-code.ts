import { posix } from 'node:path';
import { architectureOf } from '../formats/config.js';
import { asObject, asString, asStrings, type JsonPath, objectIn } from '../formats/json/json.js';
import { isOfScript } from '../formats/pipeline.js';
import type { PythonFile } from '../formats/python.js';
import type { Config, StoredFile } from './checkpoint.js';
import type { Fact } from './context.js';
import { embedderFact } from './embedder.js';
import type { ModelFolder } from './model-folder.js';
import { type Pipeline, pipelineFact } from './pipeline.js';
import { namesWithRole } from './roles.js';

/** @limit Python files of a model's own code. The rest are a skip. */
const MAX_CODE_FILES = 200;
/** @limit Classes in `auto_map` and the like. The rest are a skip. */
const MAX_REFERENCES = 100;

/** A place where a config names a class in the folder's Python files. */
export interface CodeReference {
  readonly at: { readonly file: string; readonly key: JsonPath; readonly on: 'value' };
  /** As it is written, such as `modeling_x.XModel`. */
  readonly text: string;
  /** Undefined where the text is not `module.Class`. */
  readonly target?: { readonly file: string; readonly className: string };
  /** The Auto class that it is for, or the kind of part. */
  readonly user: string;
  /** `always`: the model cannot load without it. `on request`: only a caller of that Auto class needs it. */
  readonly need: 'always' | 'on request' | 'unless installed';
}

export interface CodeFile extends StoredFile {
  readonly python?: PythonFile;
}

export interface RemoteCode {
  readonly references: readonly CodeReference[];
  /** By name, each file that they reach, there or not. */
  readonly files: ReadonlyMap<string, CodeFile>;
  /** Other repositories that hold some of the code. */
  readonly repositories: readonly string[];
  /** Every file in the folder. */
  readonly names: readonly string[];
  /** There was more than the limits allow. */
  readonly isCut: boolean;
}

/** The file that transformers opens for a relative import. */
export const importedFile = (importer: string, module: string): string =>
  posix.join(posix.dirname(importer), `${module}.py`);

export const importsOf = ({ files }: RemoteCode, name: string): string[] =>
  files.get(name)?.python?.imports.map((imported) => importedFile(name, imported.name)) ?? [];

/** A file and all that it imports, directly or not. */
export function reachedFrom(code: RemoteCode, start: string): Set<string> {
  const reached = new Set([start]);
  for (const name of reached) for (const imported of importsOf(code, name)) reached.add(imported);
  return reached;
}

function targetOf(text: string, folder = ''): CodeReference['target'] {
  const [module, className, ...rest] = text.split('.');
  return module && className && !rest.length ? { file: posix.join(folder, `${module}.py`), className } : undefined;
}

/** Of several model classes, loading needs the one that the weights were saved from, or else the only one. */
function neededModels(config: Config): string[] {
  const entries = Object.entries(asObject(config.value.auto_map) ?? {}).filter(([name]) =>
    name.startsWith('AutoModel'),
  );
  const saved = entries.filter(([, text]) => asString(text)?.endsWith(`.${architectureOf(config)}`));
  return (saved.length || entries.length > 1 ? saved : entries).map(([name]) => name);
}

function* autoMapReferences(config: Config, isNeeded: (user: string) => boolean): Iterable<CodeReference> {
  const map = config.value.auto_map;
  // Old tokenizers wrote their pair of classes in place of the map.
  const entries = Array.isArray(map) ? [['AutoTokenizer', map] as const] : Object.entries(asObject(map) ?? {});
  for (const [user, value] of entries) {
    const key = Array.isArray(map) ? ['auto_map'] : ['auto_map', user];
    // A tokenizer has a slow class and a fast one, which wins.
    const texts = [value].flat().slice(0, 2);
    for (const [i, text] of texts.entries()) {
      if (typeof text !== 'string' || /^(TF|Flax)/.test(user)) continue;
      yield {
        at: { file: config.path, key: Array.isArray(value) ? [...key, i] : key, on: 'value' },
        text,
        target: targetOf(text),
        user,
        need: isNeeded(user) && text === asStrings(texts).at(-1) ? 'always' : 'on request',
      };
    }
  }
}

async function* configReferences(folder: ModelFolder, model?: Config): AsyncIterable<CodeReference> {
  const needed = new Set(model ? ['AutoConfig', ...neededModels(model)] : []);
  if (model) yield* autoMapReferences(model, (user) => needed.has(user));
  const tokenizerConfigs = folder.names.filter((name) => name === 'tokenizer_config.json');
  for (const name of [...namesWithRole(folder.names, 'processorConfig'), ...tokenizerConfigs].sort()) {
    const file = await folder.json(name);
    const value = objectIn(file);
    if (value) yield* autoMapReferences({ path: file.path, value }, () => true);
  }
}

function* pipelineReferences({ file, index, parts }: Pipeline): Iterable<CodeReference> {
  const reference = (key: string, text: string, folder: string): CodeReference => ({
    at: { file: file.path, key: [key], on: 'value' },
    text,
    target: targetOf(text, folder),
    user: 'DiffusionPipeline',
    need: 'always',
  });
  if (Array.isArray(index?._class_name)) yield reference('_class_name', asStrings(index._class_name).join('.'), '');
  // Without such a file, the name is that of a package.
  for (const { name, library, className, names, hasFolder } of parts)
    if (hasFolder && names.includes(`${library}.py`)) yield reference(name, `${library}.${className}`, name);
}

async function readCode(folder: ModelFolder, starts: readonly string[]): Promise<Map<string, CodeFile>> {
  const { readPython } = await import('../formats/python.js');
  const files = new Map<string, CodeFile>();
  const reached = new Set(starts);
  for (const name of reached) {
    if (files.size === MAX_CODE_FILES) break;
    const { bytes, ...file } = await folder.bytes(name);
    const python = bytes && readPython(bytes);
    files.set(name, { ...file, python });
    for (const imported of python?.imports ?? []) reached.add(importedFile(name, imported.name));
  }
  // Only text gives a finding its line, and only these files can have one.
  for (const [name, { python }] of files)
    if (python?.imports.some((imported) => !files.get(importedFile(name, imported.name))?.python))
      await folder.text(name);
  return files;
}

export const remoteCodeFact: Fact<RemoteCode | undefined> = async ({ folder, facts, ask }) => {
  const all: CodeReference[] = [];
  for await (const reference of configReferences(folder, facts.config)) all.push(reference);
  const [pipeline, embedder] = [await ask(pipelineFact), await ask(embedderFact)];
  if (pipeline) all.push(...pipelineReferences(pipeline));
  for (const { type, className, keys } of embedder?.modules ?? []) {
    const target = targetOf(type);
    const at = { file: embedder?.file.path ?? '', key: keys.type, on: 'value' } as const;
    if (target && !className && !isOfScript(type))
      all.push({ at, text: type, target, user: 'SentenceTransformer', need: 'unless installed' });
  }
  if (!all.length) return undefined;
  const local = all.filter(({ text }) => !text.includes('--'));
  const references = local.slice(0, MAX_REFERENCES);
  const starts = references.flatMap(({ target }) => target?.file ?? []);
  const files = await readCode(folder, starts);
  return {
    references,
    files,
    repositories: all.flatMap(({ text }) => (text.includes('--') ? text.split('--', 1) : [])),
    names: folder.names,
    isCut: local.length > MAX_REFERENCES || files.size === MAX_CODE_FILES,
  };
};

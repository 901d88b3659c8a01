import { diffusersClasses } from '../data/libraries.js';
import { asString, asStrings, type JsonObject, objectIn } from '../formats/json/json.js';
import { type PartEntry, partEntries, withoutFlax } from '../formats/pipeline.js';
import { MODEL_INDEX } from '../loaders/diffusers.js';
import { folderOf, joinPath, nameOf } from '../util/paths.js';
import type { JsonFile } from './checkpoint.js';
import type { Fact } from './context.js';
import { type ModelFolder, openNeighbour } from './model-folder.js';
import { readTokenizer, type Tokenizer } from './tokenizer/tokenizer.js';
import { type Unread, unreadFile } from './unread.js';
import { whyPartIsUnread } from './unread-part.js';

export const DENOISERS = ['unet', 'transformer'];
/**
 * No published pipeline has twenty.
 * @limit Parts of a pipeline, or modules of an embedder, that are read.
 */
export const MAX_PARTS = 100;

export const PART_CONFIGS = {
  model: 'config.json',
  scheduler: 'scheduler_config.json',
  tokenizer: 'tokenizer_config.json',
  'image processor': 'preprocessor_config.json',
  other: undefined,
} as const;

export interface Part extends PartEntry {
  /** Without a folder, the loader looks for its files beside model_index.json. */
  readonly hasFolder: boolean;
  /** The files where the loader looks. */
  readonly names: readonly string[];
  /** The config of its kind, there or not. */
  readonly file?: JsonFile;
  readonly config?: JsonObject;
  /** For a tokenizer with any file at all. */
  readonly tokenizer?: Tokenizer;
}

/** A diffusers pipeline. */
export interface Pipeline {
  readonly file: JsonFile;
  readonly index?: JsonObject;
  readonly className?: string;
  /** For a class of diffusers: its parts, and whether each is required. */
  readonly slots?: ReadonlyMap<string, boolean>;
  /** The folder has a pipeline.py, which `custom_pipeline` takes in the place of the class. */
  readonly hasCode: boolean;
  /** Those that the loader opens. */
  readonly parts: readonly Part[];
  /** By name, why some others cannot be read. */
  readonly unreadParts: ReadonlyMap<string, string>;
  /** The required parts that the index leaves out, with the entry that a folder of that name suggests. */
  readonly unnamed: readonly { readonly name: string; readonly entry?: readonly [string, string] }[];
  /** What the pinned diffusers has. */
  readonly library: {
    readonly pipelineClasses: readonly string[];
    readonly modelClasses: readonly string[];
    readonly schedulerClasses: readonly string[];
  };
}

async function readPart(folder: ModelFolder, entry: PartEntry): Promise<Part> {
  const hasFolder = folder.folders.includes(entry.name);
  const place = hasFolder ? await folder.at(entry.name) : folder;
  const name = PART_CONFIGS[entry.kind];
  const file = name && (await folder.json(hasFolder ? `${entry.name}/${name}` : name));
  const naming = { path: joinPath(folder.path, MODEL_INDEX), value: { tokenizer_class: entry.className } };
  const tokenizer = entry.kind === 'tokenizer' ? await readTokenizer(place, naming) : undefined;
  return { ...entry, hasFolder, names: place.names, file, config: objectIn(file), tokenizer };
}

async function suggestedEntry(folder: ModelFolder, part: string): Promise<[string, string] | undefined> {
  for (const name of [PART_CONFIGS.model, PART_CONFIGS.scheduler, PART_CONFIGS.tokenizer]) {
    const config = objectIn(await folder.json(`${part}/${name}`)) ?? {};
    const className = asString(config._class_name ?? config.tokenizer_class) ?? asStrings(config.architectures)[0];
    if (className) return [config._class_name ? 'diffusers' : 'transformers', className];
  }
  return undefined;
}

export const pipelineFact: Fact<Pipeline | undefined> = async (context) => {
  const { folder } = context;
  if (!folder.names.includes(MODEL_INDEX)) return undefined;
  const { pipelines, models, schedulers } = diffusersClasses();
  const file = await folder.json(MODEL_INDEX);
  const index = objectIn(file);
  const className = asString(index?._class_name);
  const [row] = pipelines.find(([, classes]) => classes.includes(withoutFlax(className ?? ''))) ?? [];
  const slots = row ? new Map(row.split(' ').map((slot) => [slot.replace('?', ''), !slot.endsWith('?')])) : undefined;
  const entries = partEntries(index ?? {})
    .filter(({ name }) => !slots || slots.has(name))
    .slice(0, MAX_PARTS);
  const unread = new Map<string, string>();
  for (const { name } of entries) {
    const reason = await whyPartIsUnread(context, name);
    if (reason) unread.set(name, reason);
  }
  const unnamed = [...(slots ?? [])].filter(([name, isRequired]) => isRequired && !Object.hasOwn(index ?? {}, name));
  return {
    file,
    index,
    className,
    slots,
    hasCode: folder.names.includes('pipeline.py'),
    unreadParts: unread,
    parts: await Promise.all(entries.filter(({ name }) => !unread.has(name)).map((entry) => readPart(folder, entry))),
    unnamed: await Promise.all(unnamed.map(async ([name]) => ({ name, entry: await suggestedEntry(folder, name) }))),
    library: {
      pipelineClasses: pipelines.flatMap(([, classes]) => classes),
      modelClasses: models,
      schedulerClasses: schedulers,
    },
  };
};

/** A pipeline whose model_index.json was read. */
export const indexedPipeline: Fact<Pipeline | Unread | undefined> = async ({ ask }) => {
  const pipeline = await ask(pipelineFact);
  return !pipeline || pipeline.index ? pipeline : unreadFile(pipeline.file, 'the pipeline’s parts');
};

/** For the denoiser among a pipeline's folders: the model_index.json that is not there, and whether it just was. */
export const missingIndexFact: Fact<{ path: string; isDeleted: boolean } | undefined> = async (context) => {
  const { folder, facts, runContext } = context;
  if (!DENOISERS.includes(nameOf(folder.path)) || !facts.config?.value._class_name) return undefined;
  const parent = await openNeighbour(folder.source, folderOf(folder.path));
  if (parent.names.some((name) => name.includes(MODEL_INDEX))) return undefined;
  if (!(await parent.has('scheduler/scheduler_config.json'))) return undefined;
  // A partial clone may lack the tree before the change.
  const before = await runContext.previous?.list(parent.path).catch(() => undefined);
  return { path: joinPath(parent.path, MODEL_INDEX), isDeleted: before?.files.includes(MODEL_INDEX) ?? false };
};

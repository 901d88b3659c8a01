import { pointerIn } from '../formats/pointer.js';
import type { Source } from '../sources/source.js';
import { namesOf, unique } from '../util/collections.js';
import { CannotRun } from '../util/errors.js';
import { isHubPath, joinPath, nameOf } from '../util/paths.js';
import type { Context, Fact } from './context.js';
import { checkpointsAt, checkpointsIn, listedPaths } from './discover.js';
import { readWeightName, sameNaming } from './file-names.js';
import { hasParts, mayMatter } from './roles.js';
import { tokenizer } from './tokenizer/tokenizer.js';

/** A file as git stores it. */
export interface StoredInGit {
  /** Relative to the checkpoint's folder. */
  readonly name: string;
  /** Of the file itself, at the end of any links. */
  readonly path: string;
  readonly size: number;
  readonly isPointer: boolean;
  /** As `git check-attr` gives it. */
  readonly filter: string;
  /** The submodule that holds it. */
  readonly submodule?: string;
}

export interface LfsTracking {
  readonly files: readonly StoredInGit[];
  readonly unknown: readonly { readonly name: string; readonly cause: string }[];
}

/** Any other subfolder of a plain model may hold anything, since the model may be the top of a repository. */
const MODEL_SUBFOLDER = /^(additional_chat_templates|onnx|openvino)$/;

const isModelFile = (name: string): boolean => mayMatter(name) && !name.startsWith('.') && !name.endsWith('.dvc');

/** The files in the folder that no other checkpoint answers for. */
async function sharedFiles({ folder, ref }: Context): Promise<string[]> {
  const others = checkpointsIn(folder.path, folder.names).filter(({ path }) => path !== ref.path);
  const taken = new Set(others.map(({ path }) => path));
  for (const other of others) for (const path of await listedPaths(folder.source, other)) taken.add(path);
  const families = others.flatMap(({ form, naming }) => (form === 'unindexed' && naming) || []);
  return folder.names.filter((name) => {
    if (!isModelFile(name) || taken.has(joinPath(folder.path, name))) return false;
    const weights = readWeightName(name);
    return !weights?.total || !families.some((naming) => sameNaming(naming, weights));
  });
}

/** Some classes keep their vocabulary under a name of their own, such as `bpe.codes`. */
const vocabularyFiles = async ({ ask }: Context): Promise<string[]> => namesOf((await ask(tokenizer))?.files ?? []);

/** The files of the parts that are no checkpoints themselves, such as a pipeline's tokenizer. */
async function partFiles({ folder, ref }: Context): Promise<string[]> {
  const names: string[] = [];
  for (const part of folder.folders) {
    if (!hasParts(folder.names) && !MODEL_SUBFOLDER.test(part) && !ref.otherWeights?.startsWith(`${part}/`)) continue;
    const inside = await folder.at(part);
    if (part.startsWith('.') || (await checkpointsAt(folder.source, inside.path, inside.names)).length) continue;
    names.push(...inside.names.filter(isModelFile).map((name) => `${part}/${name}`));
  }
  return names;
}

async function storedInGit(source: Source, folder: string, name: string): Promise<StoredInGit | undefined> {
  const entry = await source.open(joinPath(folder, name));
  // git-lfs keeps an empty file as it is.
  if (entry.kind !== 'file' || !entry.attributes || !entry.size) return undefined;
  const pointer = await pointerIn(entry);
  if (pointer && pointer.system !== 'Git LFS') return undefined;
  return { name, size: entry.size, isPointer: Boolean(pointer), ...(await entry.attributes()) };
}

/** How git stores the checkpoint's files and, for the main one, the rest of the model's. Undefined outside git. */
export const lfsTracking: Fact<LfsTracking | undefined> = async (context) => {
  const { source, path } = context.folder;
  if (!source.isVersioned || isHubPath(path)) return undefined;
  const { checkpoint, files: weights } = context.facts;
  const shards = [...weights.shards, ...weights.substitutes].filter(({ state }) => state !== 'refused');
  const names = [...namesOf(shards), nameOf(checkpoint.path)];
  const files: StoredInGit[] = [];
  const unknown: { name: string; cause: string }[] = [];
  // A partial clone may lack a file that no other check opens.
  const orUnknown = <Value>(name: string, work: Promise<Value>): Promise<Value | undefined> =>
    work.catch((error: unknown) => {
      if (!(error instanceof CannotRun)) throw error;
      return void unknown.push({ name, cause: error.message });
    });
  for (const find of checkpoint.isMain ? [sharedFiles, vocabularyFiles, partFiles] : [])
    names.push(...((await orUnknown("the model's other files", find(context))) ?? []));
  for (const name of unique(names)) {
    const file = await orUnknown(name, storedInGit(source, path, name));
    if (file) files.push(file);
  }
  return { files, unknown };
};

import { answersOf, loadersOf, type Model, rangesOf } from '../engine/load-ranges.js';
import type { Cause, LoadRange } from '../engine/report.js';
import { type TensorParallel, tensorParallel } from '../expect/vllm/tensor-parallel.js';
import { foundBaseFact } from '../facts/adapter.js';
import { type BaseModelUsed, openContext, type RunContext } from '../facts/context.js';
import { type CheckpointRef, checkpointsAt, hasWeights, mainOf } from '../facts/discover.js';
import { openFolder } from '../facts/model-folder.js';
import { partFolders } from '../facts/parts.js';
import { SHOW_LINKED } from '../facts/unread.js';
import { builtInChecks } from '../rules/index.js';
import type { LintOptions, ReadOptions } from '../settings/options.js';
import type { Source } from '../sources/source.js';
import { unique } from '../util/collections.js';
import { list } from '../util/words.js';
import { explainVanished } from './lint-jobs.js';
import { baseModelsOf } from './select/base-models.js';
import { unreadFolders, whyUnread } from './select/unread.js';
import { hasWeightsBeside, jobsAt, noCheckpoint, withWorkspace } from './select/workspace.js';
import { linksText, noteWithheld, withoutQuotes } from './withheld.js';

export interface LoaderRanges {
  readonly loader: string;
  /** The other libraries that take part, each at its newest release, such as "transformers 5.27". */
  readonly with: readonly string[];
  /** Oldest first. Together they hold every probed release. */
  readonly ranges: readonly LoadRange[];
}

/** Where one checkpoint loads. */
export interface Compatibility {
  readonly path: string;
  /** The subfolders whose checkpoints are loaded with it. */
  readonly parts: readonly string[];
  /** For an adapter, if its base model was found. */
  readonly baseModel?: BaseModelUsed;
  readonly loaders: readonly LoaderRanges[];
  /** Over how many GPUs vLLM can split it. */
  readonly tensorParallel?: TensorParallel;
  readonly skipped: readonly string[];
}

/** A checkpoint with the main one of each part. `unused` are the parts' others, such as an fp16 variant. */
async function openModel(source: Source, ref: CheckpointRef, runContext: RunContext) {
  const folder = await openFolder(source, ref.folder);
  // Each checkpoint of a folder needs that folder's tokenizer and configs.
  const isMain = mainOf([ref]) === ref;
  const context = await openContext(folder, ref, { ...runContext, isMain });
  const parts: NonNullable<Model['parts']>[number][] = [];
  const unused: string[] = [];
  for (const name of isMain ? await context.ask(partFolders) : []) {
    const place = await folder.at(name);
    const refs = place.path === folder.path ? [] : await checkpointsAt(source, place.path, place.names);
    const main = mainOf(refs);
    if (!main) continue;
    parts.push({ name, context: await openContext(place, main, runContext) });
    unused.push(...refs.filter((other) => other !== main).map(({ path }) => path));
  }
  return { context, parts, unused };
}

async function examine(source: Source, ref: CheckpointRef, runContext: RunContext) {
  const model = await openModel(source, ref, runContext);
  const loaders: LoaderRanges[] = [];
  const skipped: string[] = [];
  for (const { target, stack } of loadersOf(model.context)) {
    const found = await answersOf(model, target.loader, { checks: builtInChecks() });
    const others = stack.filter(({ loader }) => loader !== target.loader).map(({ label }) => label);
    loaders.push({ loader: target.loader, with: unique(others), ranges: rangesOf(found.answers) });
    skipped.push(...found.skipped.map(({ reason }) => reason));
  }
  if (model.unused.length) skipped.push(`other weights of its parts: ${list(model.unused)}; name one to check it`);
  const parts = model.parts.map(({ name }) => name);
  const isServed = loaders.some(({ loader, ranges }) => loader === 'vllm' && ranges.at(-1)?.status !== 'fails');
  const split = isServed ? await model.context.ask(tensorParallel) : undefined;
  const baseModel = await model.context.ask(foundBaseFact);
  return {
    compatibility: {
      path: ref.path,
      parts,
      ...(baseModel && { baseModel: { path: baseModel.path, origin: baseModel.origin } }),
      loaders,
      ...(split && { tensorParallel: split }),
      skipped: unique(skipped),
    },
    covered: [...model.unused, ...model.parts.map(({ context }) => context.ref.path)],
  };
}

const causesOf = ({ loaders }: Compatibility): Cause[] =>
  loaders.flatMap(({ ranges }) => ranges.flatMap(({ causes }) => causes));

/** As in a lint, files that are linked from outside the tree decide the answer, and none of its words. */
async function examineLinked(source: Source, ref: CheckpointRef, runContext: RunContext) {
  const { watched, withheld } = noteWithheld(source);
  const shown = await examine(watched, ref, runContext);
  if (!withheld.size || !source.unrestricted) return shown;
  const whole = await withoutQuotes(examine(source.unrestricted, ref, runContext), ref.path, withheld);
  const links = linksText(withheld);
  const textOf = ({ message, help, part }: Cause): string => JSON.stringify([message, help, part]);
  const safe = new Set(causesOf(shown.compatibility).map(textOf));
  const hide = (cause: Cause): Cause => {
    const { status, rule, from, to } = cause;
    if (safe.has(textOf(cause))) return cause;
    return { status, message: `the cause is hidden, because ${links}`, rule, from, to };
  };
  const loaders = whole.compatibility.loaders.map((row) => ({
    ...row,
    ranges: row.ranges.map((range) => ({ ...range, causes: range.causes.map(hide) })),
  }));
  const skipped = shown.compatibility.skipped.filter((reason) => whole.compatibility.skipped.includes(reason));
  const hidden = whole.compatibility.skipped.length > skipped.length ? ', and some skips' : '';
  skipped.unshift(`details for linked files${hidden}: ${links}; ${SHOW_LINKED}`);
  return { compatibility: { ...shown.compatibility, loaders, skipped }, covered: whole.covered };
}

/** Where each model under a path loads. A pipeline's or an embedder's parts count towards it, and get no entry. */
export const targets = (path: string, options: ReadOptions & Pick<LintOptions, 'require' | 'baseModel'> = {}) =>
  withWorkspace(options, async (workspace): Promise<Compatibility[]> => {
    const root = await workspace.rootOf(path);
    const jobs = await jobsAt(root);
    const refs = jobs?.map(({ ref }) => ref);
    if (!refs?.length) throw noCheckpoint(root, refs !== undefined);
    const unread = (await unreadFolders(workspace, { notes: [] })).filter(({ why }) => why !== 'stale');
    const runContext: RunContext = {
      require: options.require ?? 'pointers',
      mustHaveWeights: !refs.some(hasWeights) && !(await hasWeightsBeside(root)),
      cwd: workspace.cwd,
      baseModels: await baseModelsOf(workspace, options.baseModel, { paths: [path], jobs }),
      unread: new Map(unread.map((folder) => [folder.path, whyUnread(folder)])),
      onProgress: options.onProgress,
    };
    const found = new Map<CheckpointRef, Compatibility>();
    const covered = new Set<string>();
    const depth = ({ path }: CheckpointRef): number => path.split('/').length;
    for (const ref of [...refs].sort((a, b) => depth(a) - depth(b))) {
      if (ref.unsearched) {
        const skipped = [`models behind the link ${ref.path}: ${ref.unsearched}; name it`];
        found.set(ref, { path: ref.path, parts: [], loaders: [], skipped });
      } else if (!covered.has(ref.path)) {
        const result = await examineLinked(root.source, ref, runContext).catch(explainVanished);
        found.set(ref, result.compatibility);
        for (const part of result.covered) covered.add(part);
      }
    }
    root.source.checkUnchanged?.();
    return refs.flatMap((ref) => found.get(ref) ?? []);
  });

import { groupBy, sumOf, unique } from '../base/collections.js';
import { CannotRun } from '../base/errors.js';
import { nameOf } from '../base/paths.js';
import { count, list } from '../base/words.js';
import { withRemedy } from '../engine/remedies.js';
import { runRules } from '../engine/run-rules.js';
import { basisOf } from '../expect/compare.js';
import type { Basis } from '../expect/comparison.js';
import type { Diff, Outline } from '../findings/diff-types.js';
import { isGguf, mainOf } from '../folder/discover.js';
import type { GatheredFacts } from '../folder/gather.js';
import { type Inquiry, inquire, inquireMain } from '../folder/inquiry.js';
import { openFolder } from '../folder/model-folder.js';
import { MODEL_INDEX, pipelineFact } from '../folder/pipeline.js';
import { weightFiles } from '../folder/weight-files.js';
import { indexMismatch } from '../rules/files/index-mismatch.js';
import { ggufTensorMismatch } from '../rules/gguf/gguf-tensor-mismatch.js';
import { incompleteQuantGroup } from '../rules/quant/incomplete-quant-group.js';
import type { Skip } from '../rules/rule.js';
import { unreadSkip, whyUnknown } from '../rules/skips.js';
import { inconsistentLayers } from '../rules/tensors/inconsistent-layers.js';
import { noCheckpoint, type Target, targetsAt, type Workspace, withWorkspace } from '../select/workspace.js';
import type { ReadOptions } from '../settings/options.js';
import { contentsFact } from './review/contents.js';
import { diffOf } from './review/diff.js';
import { type Hole, type LayerMap, layerMapOf } from './review/layer-map.js';
import { mainStacks, outlineOf } from './review/outline.js';

export interface Inspection extends Outline {
  /** Bytes of tensor data by dtype; empty unless every header was read. */
  readonly dtypes: Readonly<Record<string, number>>;
  readonly basis?: Basis;
  readonly maps: readonly LayerMap[];
  readonly skipped: readonly string[];
}

const MOST_MAPS = 4;

const reasonOf = (skip?: Skip): string => (skip ? withRemedy(skip.skipped, skip.remedy) : '');

const isPipeline = ({ located }: Target): boolean => nameOf(located.path) === MODEL_INDEX;

/** The checkpoints under a path that have weights, and those others that `isWanted`. */
export async function requireTargets(
  workspace: Workspace,
  path: string,
  isWanted?: (target: Target) => boolean,
): Promise<Target[]> {
  const root = await workspace.rootOf(path);
  const targets = await targetsAt(root);
  const weighted = targets?.filter((target) => !target.located.isWeightless || isWanted?.(target));
  if (weighted?.length) return weighted;
  if (targets?.length) throw new CannotRun(`${root.path} has no weights that shard-lint reads`);
  throw noCheckpoint(root, targets !== undefined);
}

const examine = async ({ source, located }: Target, { onProgress }: ReadOptions, isMain = true): Promise<Inquiry> =>
  inquire(await openFolder(source, located.folder), located, { require: 'index', isMain, onProgress });

/** Of several formats in one folder, the one that a loader takes by default. */
async function oneCheckpoint(workspace: Workspace, path: string, options: ReadOptions): Promise<Inquiry> {
  const targets = await requireTargets(workspace, path, isPipeline);
  const top = targets.filter(({ located }) => located.folder === targets[0]?.located.folder);
  const isAtTop = top[0]?.located.folder === (await workspace.rootOf(path)).path;
  // No GGUF file is taken by default, unless it is the only one.
  const main = top.length === 1 ? top[0]?.located : mainOf(top.map(({ located }) => located));
  const chosen = isAtTop || top.length === targets.length ? top.find(({ located }) => located === main) : undefined;
  if (!chosen)
    throw new CannotRun(
      `${path} holds several checkpoints; name one of ${list(targets.map(({ located }) => located.path))}`,
    );
  return examine(chosen, options, !isGguf(chosen.located));
}

/** The shards can stand in for a broken index, but a reader must know that they did. */
const unusedIndex = ({ indexFile, index }: GatheredFacts): string[] =>
  indexFile && !index?.shards.size
    ? [`the index ${indexFile.path}, which is unusable, so the shards were read alone`]
    : [];

/** The changes in the models that two pipelines both have, each under its part's name. */
async function partDiffs(before: Inquiry, after: Inquiry): Promise<Pick<Diff, 'changes' | 'skipped'>[]> {
  const diffs = [];
  for (const { name, kind, hasFolder } of (await after.ask(pipelineFact))?.parts ?? []) {
    if (kind !== 'model' || !hasFolder) continue;
    const [old, fresh] = [
      await inquireMain(await before.folder.at(name)),
      await inquireMain(await after.folder.at(name)),
    ];
    if (!old || !fresh) continue;
    const { changes, skipped } = await diffOf(old, fresh);
    diffs.push({
      skipped,
      changes: changes.map((change) => ({ ...change, part: name, summary: `${name}: ${change.summary}` })),
    });
  }
  return diffs;
}

/** Compares the structure of two checkpoints, and the rest of their folders. */
export const diff = (before: string, after: string, options: ReadOptions = {}): Promise<Diff> =>
  withWorkspace(options, async (workspace) => {
    const sides = [
      await oneCheckpoint(workspace, before, options),
      await oneCheckpoint(workspace, after, options),
    ] as const;
    const pipelines = sides.filter(({ located }) => located.isWeightless).length;
    if (pipelines === 1) throw new CannotRun('a pipeline can be compared only with another; name one of its parts');
    const unread = sides.map(({ facts }) => facts).find(({ tensors }) => !tensors);
    // Behind pointers a single file has no names to compare, but its size, its config and its folder remain.
    if (unread?.indexFile)
      throw new CannotRun(
        `cannot compare ${unread.checkpoint.path} without ${reasonOf(whyUnknown('tensors', unread))}`,
      );
    const whole = await diffOf(...sides);
    const all = [whole, ...(pipelines ? await partDiffs(...sides) : [])];
    return {
      ...whole,
      changes: all.flatMap(({ changes }) => changes),
      skipped: unique([...sides.flatMap(({ facts }) => unusedIndex(facts)), ...all.flatMap(({ skipped }) => skipped)]),
    };
  });

/** What the rules miss, and what the index lists but no file holds. */
async function lossesOf(inquiry: Inquiry): Promise<Hole[]> {
  const { raised } = await runRules(
    [inconsistentLayers, incompleteQuantGroup, indexMismatch, ggufTensorMismatch],
    inquiry,
  );
  const missed = raised
    .filter(({ about }) => about === 'loss')
    .flatMap(({ severity, tensors = [] }) => tensors.map((name) => ({ name, isCertain: severity === 'error' })));
  const shards = weightFiles(inquiry.facts.files);
  const absent = shards.filter(({ state }) => state === 'absent');
  // With no shard at all, the weights are kept elsewhere.
  const unheld = absent.length < shards.length ? absent.flatMap(({ listed }) => listed) : [];
  return [...missed, ...unheld.map((name) => ({ name, isCertain: true }))];
}

async function inspectionOf(inquiry: Inquiry): Promise<Inspection> {
  const { facts } = inquiry;
  const { tensors, headers = [] } = facts;
  const losses = await lossesOf(inquiry);
  const contents = facts.checkpoint.isMain ? await inquiry.ask(contentsFact) : undefined;
  const isComplete = tensors && headers.length === weightFiles(facts.files).length;
  const byDtype = groupBy(isComplete ? headers.flatMap(({ header }) => header.layouts) : [], ({ dtype }) => dtype);
  const stacks = (tensors ? mainStacks(tensors) : []).filter(
    ({ blocks, prefix }, i) => i === 0 || blocks.length > 3 || losses.some(({ name }) => name.startsWith(prefix)),
  );
  return {
    ...outlineOf(facts),
    ...contents?.outline,
    dtypes: Object.fromEntries([...byDtype].map(([dtype, layouts]) => [dtype, sumOf(layouts, ({ bytes }) => bytes)])),
    basis: await inquiry.ask(basisOf),
    maps: stacks.slice(0, MOST_MAPS).map((stack) => layerMapOf(stack, losses)),
    skipped: [
      ...(isComplete
        ? unusedIndex(facts)
        : inquiry.located.isWeightless
          ? []
          : [reasonOf(whyUnknown('headers', facts))]),
      ...(contents?.unread.map(([what, file]) => reasonOf(unreadSkip(what, file))) ?? []),
      ...(stacks.length > MOST_MAPS ? [`the maps of ${count(stacks.length - MOST_MAPS, 'smaller stack')}`] : []),
    ],
  };
}

/** Describes each checkpoint under a path. */
export const inspect = (path: string, options: ReadOptions = {}): Promise<Inspection[]> =>
  withWorkspace(options, async (workspace) => {
    const inspections: Inspection[] = [];
    const targets = await requireTargets(workspace, path, isPipeline);
    const byFolder = groupBy(
      targets.map(({ located }) => located),
      ({ folder }) => folder,
    );
    for (const target of targets) {
      const isMain = target.located === mainOf(byFolder.get(target.located.folder) ?? []);
      inspections.push(await inspectionOf(await examine(target, options, isMain)));
    }
    return inspections;
  });

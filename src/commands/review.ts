import { groupBy, maxBy, sumOf } from '../base/collections.js';
import { CannotRun } from '../base/errors.js';
import { count, list } from '../base/words.js';
import { runRules } from '../engine/run-rules.js';
import { whyUnknown } from '../engine/skips.js';
import type { Diff, Outline } from '../findings/diff-types.js';
import { loaderOfStem } from '../folder/file-names.js';
import { type GatheredFacts, gather } from '../folder/gather.js';
import { weightFiles } from '../folder/weight-files.js';
import { indexMismatch } from '../rules/files/index-mismatch.js';
import { incompleteQuantGroup } from '../rules/quant/incomplete-quant-group.js';
import { inconsistentLayers } from '../rules/tensors/inconsistent-layers.js';
import { noCheckpoint, type Target, targetsAt, type Workspace, withWorkspace } from '../select/workspace.js';
import type { ReadOptions } from '../settings/options.js';
import { diffFacts } from './review/diff.js';
import { type Hole, type LayerMap, layerMapOf } from './review/layer-map.js';
import { mainStacks, outlineOf } from './review/outline.js';

export interface Inspection extends Outline {
  /** Bytes of tensor data by dtype; empty unless every header was read. */
  readonly dtypes: Readonly<Record<string, number>>;
  readonly maps: readonly LayerMap[];
  readonly skipped: readonly string[];
}

const MOST_MAPS = 4;

export async function requireTargets(workspace: Workspace, path: string): Promise<Target[]> {
  const root = await workspace.rootOf(path);
  const targets = await targetsAt(root);
  if (!targets?.length) throw noCheckpoint(root, targets !== undefined);
  return targets;
}

/** Of several formats in one folder, the one that a loader takes by default. */
async function oneCheckpoint(workspace: Workspace, path: string, options: ReadOptions): Promise<GatheredFacts> {
  const targets = await requireTargets(workspace, path);
  const top = targets.filter(({ located }) => located.folder === targets[0]?.located.folder);
  const isOwnFolder = top[0]?.located.folder === (await workspace.rootOf(path)).path;
  const preference = ({ located: { naming } }: Target): number =>
    4 * Number(loaderOfStem(naming?.stem ?? '') !== 'other') +
    2 * Number(!naming?.variant) +
    Number(naming?.extension === 'safetensors');
  const chosen = isOwnFolder || top.length === targets.length ? maxBy(top, preference) : undefined;
  if (!chosen)
    throw new CannotRun(
      `${path} holds several checkpoints; name one of ${list(targets.map(({ located }) => located.path))}`,
    );
  return gather(chosen.source, chosen.located, 'index', options.onProgress);
}

/** The shards can stand in for a broken index, but a reader must know that they did. */
const unusedIndex = ({ indexFile, index }: GatheredFacts): string[] =>
  indexFile && !index?.shards.size
    ? [`the index ${indexFile.path}, which is unusable, so the shards were read alone`]
    : [];

/** Compares the structure of two checkpoints. */
export const diff = (before: string, after: string, options: ReadOptions = {}): Promise<Diff> =>
  withWorkspace(options, async (workspace) => {
    const sides = [
      await oneCheckpoint(workspace, before, options),
      await oneCheckpoint(workspace, after, options),
    ] as const;
    const unread = sides.find(({ tensors }) => !tensors);
    if (unread)
      throw new CannotRun(`cannot compare ${unread.checkpoint.path} without ${whyUnknown('tensors', unread)}`);
    const result = diffFacts(...sides);
    return { ...result, skipped: [...sides.flatMap(unusedIndex), ...result.skipped] };
  });

/** What the rules miss, and what the index lists but no file holds. */
function lossesOf(facts: GatheredFacts): Hole[] {
  const { raised } = runRules([inconsistentLayers, incompleteQuantGroup, indexMismatch], facts);
  const missed = raised
    .filter(({ rule, subject }) => rule !== indexMismatch || subject === 'unstored')
    .flatMap(({ rule, severity = rule.severity, tensors = [] }) =>
      tensors.map((name) => ({ name, isCertain: severity === 'error' })),
    );
  const shards = weightFiles(facts.files);
  const absent = shards.filter(({ state }) => state === 'absent');
  // With no shard at all, the weights are kept elsewhere.
  const unheld = absent.length < shards.length ? absent.flatMap(({ listed }) => listed) : [];
  return [...missed, ...unheld.map((name) => ({ name, isCertain: true }))];
}

function inspectionOf(facts: GatheredFacts): Inspection {
  const { tensors, headers = [] } = facts;
  const losses = lossesOf(facts);
  const isComplete = tensors && headers.length === weightFiles(facts.files).length;
  const byDtype = groupBy(isComplete ? headers.flatMap(({ header }) => header.layouts) : [], ({ dtype }) => dtype);
  const stacks = (tensors ? mainStacks(tensors) : []).filter(
    ({ blocks, prefix }, i) => i === 0 || blocks.length > 3 || losses.some(({ name }) => name.startsWith(prefix)),
  );
  return {
    ...outlineOf(facts),
    dtypes: Object.fromEntries([...byDtype].map(([dtype, layouts]) => [dtype, sumOf(layouts, ({ bytes }) => bytes)])),
    maps: stacks.slice(0, MOST_MAPS).map((stack) => layerMapOf(stack, losses)),
    skipped: [
      ...(isComplete ? unusedIndex(facts) : [whyUnknown('headers', facts) ?? '']),
      ...(stacks.length > MOST_MAPS ? [`the maps of ${count(stacks.length - MOST_MAPS, 'smaller stack')}`] : []),
    ],
  };
}

/** Describes each checkpoint under a path. */
export const inspect = (path: string, options: ReadOptions = {}): Promise<Inspection[]> =>
  withWorkspace(options, async (workspace) => {
    const inspections: Inspection[] = [];
    for (const { source, located } of await requireTargets(workspace, path)) {
      inspections.push(inspectionOf(await gather(source, located, 'index', options.onProgress)));
    }
    return inspections;
  });

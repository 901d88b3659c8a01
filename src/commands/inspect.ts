import type { Outline } from '../engine/diff-types.js';
import { runRules } from '../engine/run-checks.js';
import { basisOf } from '../expect/compare.js';
import type { Basis } from '../expect/comparison.js';
import type { Inquiry } from '../facts/context.js';
import { mainOf } from '../facts/discover.js';
import { unreadSkip, whyUnknown } from '../facts/unread.js';
import { isAbsent, weightFiles } from '../facts/weight-files.js';
import { ggufTensorMismatch } from '../rules/gguf/gguf-tensor-mismatch.js';
import { incompleteQuantGroup } from '../rules/quant/incomplete-quant-group.js';
import { inconsistentLayers } from '../rules/tensors/inconsistent-layers.js';
import { indexMismatch } from '../rules/weights/index-mismatch.js';
import type { ReadOptions } from '../settings/options.js';
import { groupBy, sumOf } from '../util/collections.js';
import { count } from '../util/words.js';
import { contentsFact } from './review/contents.js';
import { type Hole, type LayerMap, layerMapOf } from './review/layer-map.js';
import { examine, isPipeline, reasonOf, unusedIndex } from './review/open.js';
import { mainStacks, outlineOf } from './review/outline.js';
import { requireTargets, withWorkspace } from './select/workspace.js';

export interface Inspection extends Outline {
  /** Bytes of tensor data by dtype; empty unless every header was read. */
  readonly dtypes: Readonly<Record<string, number>>;
  readonly basis?: Basis;
  readonly maps: readonly LayerMap[];
  readonly skipped: readonly string[];
}

const MOST_MAPS = 4;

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
  const absent = shards.filter(isAbsent);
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

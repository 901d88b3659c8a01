import { checksWhere } from '../engine/check.js';
import type { Outline } from '../engine/diff-types.js';
import { skipText } from '../engine/remedies.js';
import { runChecks, scopeFor } from '../engine/run-checks.js';
import { basisOf } from '../expect/compare.js';
import type { Basis } from '../expect/comparison.js';
import { unreadTensors } from '../facts/basic.js';
import type { Context } from '../facts/context.js';
import { mainOf } from '../facts/discover.js';
import { unreadFile } from '../facts/unread.js';
import { isAbsent, weightFiles } from '../facts/weight-files.js';
import { builtInChecks } from '../rules/index.js';
import type { ReadOptions } from '../settings/options.js';
import { groupBy, sumOf } from '../util/collections.js';
import { count } from '../util/words.js';
import { contentsFact } from './review/contents.js';
import { type Hole, type LayerMap, layerMapOf } from './review/layer-map.js';
import { examine, isPipeline, unusedIndex } from './review/open.js';
import { mainStacks, outlineOf } from './review/outline.js';
import { samplePrompt } from './review/prompts.js';
import { requireJobs, withWorkspace } from './select/workspace.js';

export interface Inspection extends Outline {
  /** Bytes of tensor data by dtype; empty unless every header was read. */
  readonly dtypes: Readonly<Record<string, number>>;
  /** What the default chat template writes for three turns, or for one if it refuses those. */
  readonly prompt?: string;
  /** As in the report. */
  readonly basis?: Basis;
  readonly maps: readonly LayerMap[];
  readonly skipped: readonly string[];
}

/** @limit Stacks of layers that `inspect` maps. */
const MAX_MAPS = 4;
const MAPPED_RULES = ['inconsistent-layers', 'incomplete-quant-group', 'index-mismatch', 'gguf-tensor-mismatch'];

/** The missing keys that the checks report, and those that the index lists but no file holds. */
async function missingKeysOf(context: Context): Promise<Hole[]> {
  const checks = checksWhere(builtInChecks(), ({ rule }) => MAPPED_RULES.includes(rule.id));
  const { diagnostics } = await runChecks(checks, context, scopeFor(context));
  const missed = diagnostics
    .filter(({ about }) => about === 'missing')
    .flatMap(({ severity, tensors = [] }) => tensors.map((name) => ({ name, isCertain: severity === 'error' })));
  const shards = weightFiles(context.facts.files);
  const absent = shards.filter(isAbsent);
  // With no shard at all, the weights are kept elsewhere.
  const unheld = absent.length < shards.length ? absent.flatMap(({ listed }) => listed) : [];
  return [...missed, ...unheld.map((name) => ({ name, isCertain: true }))];
}

async function inspectionOf(context: Context): Promise<Inspection> {
  const { facts } = context;
  const { tensors, headers = [] } = facts;
  const missingKeys = await missingKeysOf(context);
  const contents = facts.checkpoint.isMain ? await context.ask(contentsFact) : undefined;
  const { prompt, unshown } = await samplePrompt(context);
  const isComplete = tensors && headers.length === weightFiles(facts.files).length;
  const byDtype = groupBy(isComplete ? headers.flatMap(({ header }) => header.layouts) : [], ({ dtype }) => dtype);
  const stacks = (tensors ? mainStacks(tensors) : []).filter(
    ({ blocks, prefix }, i) => i === 0 || blocks.length > 3 || missingKeys.some(({ name }) => name.startsWith(prefix)),
  );
  return {
    ...outlineOf(facts),
    ...contents?.outline,
    prompt,
    dtypes: Object.fromEntries([...byDtype].map(([dtype, layouts]) => [dtype, sumOf(layouts, ({ bytes }) => bytes)])),
    basis: await context.ask(basisOf),
    maps: stacks.slice(0, MAX_MAPS).map((stack) => layerMapOf(stack, missingKeys)),
    skipped: [
      ...(isComplete ? unusedIndex(facts) : context.ref.isWeightless ? [] : [skipText(unreadTensors(facts))]),
      ...(contents?.unread.map(([what, file]) => skipText(unreadFile(file, what))) ?? []),
      ...(unshown ? [unshown] : []),
      ...(stacks.length > MAX_MAPS ? [`the maps of ${count(stacks.length - MAX_MAPS, 'smaller stack')}`] : []),
    ],
  };
}

/** Describes each checkpoint under a path. */
export const inspect = (path: string, options: ReadOptions = {}): Promise<Inspection[]> =>
  withWorkspace(options, async (workspace) => {
    const inspections: Inspection[] = [];
    const jobs = await requireJobs(workspace, path, isPipeline);
    const byFolder = groupBy(
      jobs.map(({ ref }) => ref),
      ({ folder }) => folder,
    );
    for (const job of jobs) {
      const isMain = job.ref === mainOf(byFolder.get(job.ref.folder) ?? []);
      inspections.push(await inspectionOf(await examine(job, options, isMain)));
    }
    return inspections;
  });

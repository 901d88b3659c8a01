import { type Change, type Diff, type Outline, THE_BASE } from '../../engine/diff-types.js';
import type { CheckpointReport } from '../../engine/report.js';
import type { Shard, SomeFacts } from '../../facts/checkpoint.js';
import type { Context } from '../../facts/context.js';
import { weightFiles } from '../../facts/weight-files.js';
import { sumOf } from '../../util/collections.js';
import { byteSize, count, digits } from '../../util/words.js';
import { configChanges } from './config-changes.js';
import { contentsFact } from './contents.js';
import { folderChanges } from './folder-changes.js';
import { ggufKeyChanges } from './gguf-outline.js';
import { outlineOf } from './outline.js';
import { promptChanges } from './prompts.js';
import { type Sides, sideThat } from './sides.js';
import { shardChanges, tensorPlaces } from './storage-changes.js';
import { tensorChanges } from './tensor-changes.js';

const shardsOf = ({ files }: SomeFacts): readonly Shard[] => (files ? weightFiles(files) : []);

const lacksHeader = (facts: SomeFacts): boolean => shardsOf(facts).some(({ header }) => !header);

const formatOf = (facts: SomeFacts): string | undefined => /\.(\w+)$/.exec(shardsOf(facts)[0]?.name ?? '')?.[1];

const figure = (from: string | number, to: string | number, summary: string): Change => ({
  kind: 'figure',
  summary,
  from: String(from),
  to: String(to),
});

function* labelChange(label: string, from?: string, to?: string): Iterable<Change> {
  if (from && to && from !== to) yield figure(from, to, `${label}: ${from} to ${to}`);
}

function* countChange(unit: string, from?: number, to?: number, lead = ''): Iterable<Change> {
  if (from && to && from !== to) yield figure(from, to, `${lead}${count(from, unit)} to ${digits(to)}`);
}

/** New names and new shards move the size too, by a little that is all in the headers. */
function* sizeChange(
  before: Outline,
  after: Outline,
  ofTensors: readonly Change[],
  isCounted: boolean,
): Iterable<Change> {
  const [from, to] = [before.bytes, after.bytes];
  const [counted] = isCounted ? countChange('parameter', before.parameters, after.parameters) : [];
  if (!from || !to || byteSize(from) === byteSize(to)) {
    if (counted) yield { ...counted, summary: `size: ${counted.summary}` };
    return;
  }
  const inHeaders = 2048 * Math.max(before.shards, after.shards) + 64 * sumOf(ofTensors, ({ count = 0 }) => count);
  if (Math.abs(from - to) > inHeaders || ofTensors.some(({ kind }) => kind !== 'renamed'))
    yield figure(from, to, `size: ${byteSize(from)} to ${byteSize(to)}${counted ? `; ${counted.summary}` : ''}`);
}

/** What kept tensors from being compared, and on which side, if only on one. */
function tensorSkips(old: SomeFacts, fresh: SomeFacts, sides: Sides): string[] {
  if (!old.tensors || !fresh.tensors) {
    const side = sideThat(sides, !old.tensors, !fresh.tensors);
    const effect = side === THE_BASE ? ', so an old finding may count as new' : '';
    return [`tensors: ${side ? `${side} has no` : 'neither side has a'} readable index or headers${effect}`];
  }
  if (!lacksHeader(old) && !lacksHeader(fresh)) return [];
  const side = sideThat(sides, lacksHeader(old), lacksHeader(fresh));
  return [`shapes and dtypes, where a header${side ? ` of ${side}` : ''} was not read`];
}

function diffFacts(old: SomeFacts, fresh: SomeFacts, sides: Sides): Diff {
  const [before, after] = [outlineOf(old), outlineOf(fresh)];
  // A folder with no weights has no tensors to compare, but may have a config.
  if (old.checkpoint.format === 'none' && fresh.checkpoint.format === 'none')
    return { before, after, changes: [...configChanges(old, fresh)], skipped: [] };
  const isNamedAlike = (old.checkpoint.format === 'gguf') === (fresh.checkpoint.format === 'gguf');
  const ofTensors = isNamedAlike
    ? old.tensors && fresh.tensors && [...tensorChanges(old.tensors, fresh.tensors)]
    : undefined;
  // Without every header, the count of parameters is only what an index says.
  const isCounted = Boolean(ofTensors?.length) && !lacksHeader(old) && !lacksHeader(fresh);
  const ofSize = [...sizeChange(before, after, ofTensors ?? [], isCounted)];
  const hasSameTensors = ofTensors?.length === 0;
  const changes = [
    ...(isNamedAlike ? labelChange('architecture', before.architecture, after.architecture) : []),
    ...labelChange('quantization', before.scheme, after.scheme),
    ...labelChange('format', formatOf(old), formatOf(fresh)),
    ...countChange('layer', before.layers, after.layers),
    ...countChange('expert', before.experts, after.experts),
    ...countChange('shard', before.shards, after.shards, hasSameTensors && !ofSize.length ? 'same tensors, ' : ''),
    ...ofSize,
    ...(ofTensors ?? []),
    ...shardChanges(shardsOf(old), shardsOf(fresh), hasSameTensors),
    ...tensorPlaces(old, fresh, hasSameTensors),
    ...configChanges(old, fresh),
    ...ggufKeyChanges(old, fresh),
  ];
  if (!isNamedAlike) return { before, after, changes, skipped: ['tensors: GGUF has names of its own for them'] };
  return { before, after, changes, skipped: tensorSkips(old, fresh, sides) };
}

/** What became of a checkpoint and, if it is its folder's main one, of the rest of the folder. */
export async function diffOf(old: Context, fresh: Context, sides: Sides = ['the first', 'the second']): Promise<Diff> {
  const { before, after, changes, skipped } = diffFacts(old.facts, fresh.facts, sides);
  const prompts = await promptChanges(old, fresh);
  if (!fresh.facts.checkpoint.isMain || old.facts.checkpoint.format === 'gguf')
    return { before, after, changes: [...changes, ...prompts.changes], skipped: [...skipped, ...prompts.skipped] };
  const [from, to] = [await old.ask(contentsFact), await fresh.ask(contentsFact)];
  const rest = await folderChanges(from, to, sides);
  return {
    before: { ...before, ...from.outline },
    after: { ...after, ...to.outline },
    changes: [...changes, ...rest.changes, ...prompts.changes],
    skipped: [...skipped, ...rest.skipped, ...prompts.skipped],
  };
}

/** For the report on a change: a diff, or what a new folder holds. */
export async function changeOf(
  old: Context | undefined,
  fresh: Context,
): Promise<Pick<CheckpointReport, 'change' | 'contents'>> {
  if (!old) {
    const { bytes, parameters } = outlineOf(fresh.facts);
    const rest = fresh.facts.checkpoint.isMain ? (await fresh.ask(contentsFact)).outline : {};
    const contents = { bytes, parameters, ...rest };
    return { change: 'added', ...(Object.values(contents).some(Boolean) && { contents }) };
  }
  const change = await diffOf(old, fresh, [THE_BASE, 'the head']);
  // A pipeline is linted for a change to any part, which that part's checkpoint then shows.
  return fresh.ref.isWeightless && !change.changes.length ? {} : { change };
}

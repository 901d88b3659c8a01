import type { Change } from '../../engine/diff-types.js';
import type { Shard, SomeFacts } from '../../facts/checkpoint.js';
import { isAbsent, weightFiles } from '../../facts/weight-files.js';
import type { Tensor } from '../../tensors/model.js';
import { getOrInsert, namesOf } from '../../util/collections.js';
import { nameRanges } from '../../util/ranges.js';
import { count, digits } from '../../util/words.js';
import { namesText } from './names-text.js';

function* storage(all: readonly string[], noun: string, fate: string): Iterable<Change> {
  if (!all.length) return;
  const names = nameRanges(all);
  const summary = `${count(all.length, noun)} ${fate}: ${namesText(names)}`;
  yield { kind: 'storage', summary, count: all.length, names };
}

/** What became of the files that both sides name. */
export function* shardChanges(
  before: readonly Shard[],
  after: readonly Shard[],
  hasSameTensors: boolean,
): Iterable<Change> {
  const byName = new Map(before.map((shard) => [shard.name, shard]));
  const where = (test: (old: Shard, fresh: Shard) => unknown): string[] =>
    after.flatMap((fresh) => {
      const old = byName.get(fresh.name);
      return old && test(old, fresh) ? [fresh.name] : [];
    });
  const isDamaged = ({ cause, size }: Shard): boolean => cause !== undefined || size === 0;
  const fates = {
    'now missing': where((old, fresh) => !isAbsent(old) && isAbsent(fresh)),
    'no longer missing': where((old, fresh) => isAbsent(old) && !isAbsent(fresh)),
    'now damaged': where((old, fresh) => !isDamaged(old) && isDamaged(fresh)),
  };
  for (const [fate, names] of Object.entries(fates)) yield* storage(names, 'shard', fate);
  // Object ids are the only sign of new values in the same layout.
  const rewritten = where((old, fresh) => old.oid && fresh.oid && old.oid !== fresh.oid);
  if (!hasSameTensors || !rewritten.length) return;
  const summary = `new content in ${digits(rewritten.length)} of ${count(after.length, 'shard')}`;
  yield { kind: 'storage', summary, count: rewritten.length, names: nameRanges(rewritten) };
}

/** How the index and the headers disagree about a tensor, if they do. */
function indexMismatchIn({ index, files }: SomeFacts): (tensor: Tensor) => string | undefined {
  const allRead = files?.shards.every(({ header }) => header);
  return ({ listedIn, storedIn }) => {
    if (!index || !allRead) return undefined;
    if (listedIn === undefined) return 'stored but not in the index';
    return storedIn === undefined ? 'in the index but in no shard' : undefined;
  };
}

/** What became of the index entries of tensors that kept their name. */
export function* tensorPlaces(before: SomeFacts, after: SomeFacts, hasSameTensors: boolean): Iterable<Change> {
  const [was, is] = [indexMismatchIn(before), indexMismatchIn(after)];
  const [oldFiles, newFiles] = [before, after].map(({ files }) => String(files && namesOf(weightFiles(files)).sort()));
  // After any other change, moves between shards follow from it.
  const areMovesNews = hasSameTensors && oldFiles === newFiles;
  const fates = new Map<string, string[]>();
  for (const fresh of after.tensors?.byName.values() ?? []) {
    const old = before.tensors?.byName.get(fresh.name);
    if (!old) continue;
    const add = (fate: string): number => getOrInsert(fates, fate, () => []).push(fresh.name);
    if (is(fresh) && is(fresh) !== was(old)) add(`now ${is(fresh)}`);
    else if (was(old) && !is(fresh)) add(`no longer ${was(old)}`);
    else if (areMovesNews && old.listedIn && fresh.listedIn && old.listedIn !== fresh.listedIn)
      add('listed in another shard');
  }
  for (const [fate, names] of fates) yield* storage(names, 'tensor', fate);
}

import type { JsonFile, Shard } from '../../../facts/checkpoint.js';
import { fileFaultText, refusalText } from '../../../facts/faults.js';
import {
  absentMembers,
  looseName,
  type Naming,
  sameNaming,
  shardFamilies,
  weightsAmong,
} from '../../../facts/file-names.js';
import { WITHHELD } from '../../../facts/unread.js';
import { shardList } from '../../../facts/weight-files.js';
import { exceededFileLimit } from '../../../formats/json/limits.js';
import { EMPTY_FILE } from '../../../formats/json/syntax.js';
import { unsafeShardName } from '../../../formats/shard-index.js';
import { groupBy, maxBy, namesOf } from '../../../util/collections.js';
import { nameOf } from '../../../util/paths.js';
import { layerList, nameList } from '../../../util/ranges.js';
import { agree, count } from '../../../util/words.js';

// Each function gives the reason why a new index would hide damage, if it would.

const START_OVER = 'delete the index and run fix again';

/** `listed` counts the entries that can still be made out in it. */
export function unreadableIndex({ json, isWithheld, fault, standIn }: JsonFile, listed: number): string | undefined {
  if (isWithheld) return `the index ${WITHHELD}`;
  if (!json) return `the index ${fault ? fileFaultText(fault) : `is a ${standIn} pointer; fetch it first`}`;
  const last = json.problems.at(-1);
  if (json.isMisencoded && listed)
    return 'the index is not UTF-8 text, so some of its characters would be lost; save it as UTF-8, then run fix again';
  if (!last || last === EMPTY_FILE || (listed && !exceededFileLimit(json.text))) return undefined;
  return `the index ${last.cause}, so what it listed cannot be compared; ${last.help}, or ${START_OVER}`;
}

export function absentShards(shards: readonly Shard[], present: readonly string[]): string | undefined {
  const absent = shards.filter(({ state }) => state === 'absent');
  const [first] = absent;
  if (!first) return undefined;
  const alike = present.find((name) => looseName(name) === looseName(first.name));
  if (alike) return `the index names "${first.name}", but the file is "${alike}"; rename it, or ${START_OVER}`;
  const dropped = absent.flatMap(({ listed }) => listed);
  const effect = dropped.length
    ? `${count(dropped.length, 'tensor')} would be lost (${layerList(dropped)})`
    : `${agree(absent.length, 'its', 'their')} tensors would be lost`;
  return `${shardList(absent)} ${agree(absent.length, 'is', 'are')} missing, and ${effect}`;
}

export function unreadableShard(shards: readonly Shard[]): string | undefined {
  const bad = shards.find(({ header, cause }) => cause || !header);
  if (!bad) return shards.length ? undefined : 'there are no shards to rebuild it from';
  const { name, standIn, size } = bad;
  const unsafe = unsafeShardName(name);
  if (unsafe) return `${name} ${unsafe}; put the shards beside the index, then ${START_OVER}`;
  if (bad.isWithheld) return `${name} ${WITHHELD}`;
  if (refusalText(bad)) return `${name} ${refusalText(bad)}`;
  if (standIn) return `${name} is a ${standIn} pointer; fetch the weights first`;
  return `${name} ${size === 0 ? 'is empty' : 'has no header that shard-lint reads, so there is nothing to rebuild from'}`;
}

/** Where the index already agrees with the shards, a file of another name may stand in a number's place. */
export function numberingHole(shards: readonly Shard[], agrees: boolean): string | undefined {
  const families = shardFamilies(weightsAmong(namesOf(shards).map(nameOf)));
  const main = maxBy(families, ({ length }) => length) ?? [];
  if (agrees && absentMembers(main).length <= shards.length - main.length) return undefined;
  const absent = families.flatMap((family) => absentMembers(family));
  if (!absent.length) return undefined;
  const [is, its] = [agree(absent.length, 'is', 'are'), agree(absent.length, 'its', 'their')];
  return `${nameList(absent)} ${is} missing from the numbering, and ${its} tensors would be lost`;
}

export function rivalWeights(
  shards: readonly Shard[],
  present: readonly string[],
  naming?: Naming,
): string | undefined {
  const used = new Set(namesOf(shards));
  const namings = [...(naming ? [naming] : []), ...weightsAmong([...used])];
  const rivals = weightsAmong(present).filter(
    (weights) => !used.has(weights.name) && namings.some((other) => sameNaming(weights, other)),
  );
  if (!rivals.length) return undefined;
  return `two sets of weights compete, ${nameList(used, 1)} and ${nameList(namesOf(rivals), 1)}; delete the stale one first`;
}

export function repeatedTensors(shards: readonly Shard[], weightMap: ReadonlyMap<string, string>): string | undefined {
  for (const { name: file, header } of shards) {
    const repeated = header?.names.filter((name) => weightMap.get(name) !== file) ?? [];
    const [[other, names] = []] = groupBy(repeated, (name) => weightMap.get(name));
    if (names)
      return `${file} and ${other} both hold ${count(names.length, 'tensor')} (${layerList(names)}); remove the stale copy first`;
  }
  return undefined;
}

export function droppedTensors(listed: Iterable<string>, weightMap: ReadonlyMap<string, string>): string | undefined {
  const dropped = [...listed].filter((name) => !weightMap.has(name));
  if (!dropped.length) return undefined;
  return `${count(dropped.length, 'tensor')} that no shard holds would drop out of the index (${layerList(dropped)}); restore the shards or, if the index is left from another build, ${START_OVER}`;
}

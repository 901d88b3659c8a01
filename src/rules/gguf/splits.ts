import { type Description, defineCheck, fails } from '../../engine/check.js';
import { files, headers, tensors } from '../../facts/basic.js';
import type { Shard } from '../../facts/checkpoint.js';
import type { Fact } from '../../facts/context.js';
import { readWeightName } from '../../facts/file-names.js';
import { readUnlisted } from '../../facts/stored-files.js';
import type { Tensors } from '../../tensors/model.js';
import { groupBy, namesOf, sumOf } from '../../util/collections.js';
import { nameList } from '../../util/ranges.js';
import { count, digits } from '../../util/words.js';
import { ggufCheck } from './shared.js';

const AGAIN = 'upload all the splits of one run of llama-gguf-split';

function numberOf({ header }: Shard, key: string): number | undefined {
  const value = header?.keys?.get(`split.${key}`)?.value;
  return typeof value === 'number' ? value : undefined;
}

const suffixOf = (number: number, total: number): string =>
  `-${String(number).padStart(5, '0')}-of-${String(total).padStart(5, '0')}.gguf`;

/** llama.cpp takes the count from the first split, and finds the others by their names. */
function misnamed(shard: Shard, first: Shard, all: readonly Shard[]): Description | undefined {
  const { name } = shard;
  const { total: named = 1 } = readWeightName(name) ?? {};
  const total = numberOf(shard, 'count') ?? 1;
  const number = (numberOf(shard, 'no') ?? 0) + 1;
  if (total < 2) {
    const effect = shard === first ? 'never opens the other files' : 'refuses it';
    return named > 1
      ? { message: `${name} is named as a split but is none, so llama.cpp ${effect}`, help: AGAIN }
      : undefined;
  }
  const suffix = suffixOf(number, total);
  if (name.endsWith(suffix)) return undefined;
  const isFromOtherRun = shard !== first && total !== numberOf(first, 'count');
  const holder = all.find((other) => other.name.endsWith(suffix));
  const rename = holder
    ? `swap its name with ${holder.name}, unless that is the same split twice`
    : `give all the splits one prefix, and this one the ending ${suffix}`;
  return {
    message: `${name} is split ${number} of ${total} by its header, and llama.cpp finds splits by their names`,
    help: isFromOtherRun ? AGAIN : rename,
  };
}

function repeated(tensors: Tensors): Description | undefined {
  const twice = [...tensors.byName.values()].filter(({ copies }) => copies);
  const [shared] = groupBy(twice, ({ storedIn }) => storedIn).values();
  if (!shared) return undefined;
  const [{ copies, storedIn }] = shared;
  const names = namesOf(shared);
  return {
    message: `${copies?.[0]} and ${storedIn} both hold ${nameList(names, 2)}, so they were not split together, and llama.cpp refuses them`,
    help: AGAIN,
    tensors: names,
  };
}

/** The first reason why llama.cpp cannot put the splits together. `tensors` is known when all were read. */
function splitProblem(shards: readonly Shard[], tensors?: Tensors): Description | undefined {
  const read = shards.filter(({ header }) => header);
  const [first] = read;
  if (!first) return undefined;
  for (const shard of read) {
    const problem = misnamed(shard, first, read);
    if (problem) return { ...problem, at: { shard: shard.name } };
  }
  if (!tensors || shards.length < 2) return undefined;
  const held = sumOf(read, ({ header }) => header?.names.length ?? 0);
  const stated = numberOf(first, 'tensors.count');
  const statement = stated === undefined ? 'has no split.tensors.count' : `says ${digits(stated)}`;
  const message = `the splits hold ${count(held, 'tensor')}, but ${first.name} ${statement}, so llama.cpp refuses them`;
  return repeated(tensors) ?? (held === stated ? undefined : { message, help: AGAIN });
}

const MAX_SIBLINGS = 20;

/** For a later split whose name makes it a model of its own: the file beside it that is the first. */
const firstSplit: Fact<string | undefined> = async ({ folder, facts: { files } }) => {
  const [shard] = files.shards;
  const isAlone = (name: string): boolean => name.endsWith('.gguf') && !readWeightName(name)?.total;
  if (!shard || !isAlone(shard.name) || !numberOf(shard, 'no')) return undefined;
  const isFirst = (other: Shard): boolean =>
    numberOf(other, 'no') === 0 &&
    ['count', 'tensors.count'].every((key) => numberOf(other, key) === numberOf(shard, key));
  for (const name of folder.names.filter(isAlone).slice(0, MAX_SIBLINGS))
    if ((await readUnlisted(folder, [name])).some(isFirst)) return name;
  return undefined;
};

export const splits = defineCheck({
  ...ggufCheck,
  what: 'the splits',
  impacts: [fails('llama.cpp')],
  needs: { files, headers },
  optional: { tensors, firstSplit },
  *run({ files, tensors, firstSplit }) {
    if (firstSplit)
      return yield { unread: `this is a later split of ${firstSplit}, which has the finding`, isUnlearnt: true };
    const problem = splitProblem(files.shards, tensors);
    if (problem) yield { ...problem, subject: 'splits', explains: [{ about: 'missing' }] };
  },
});

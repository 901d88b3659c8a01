import { breaksSomeUses, type Description, defineCheck, type Fixing, fails, safeFix } from '../../engine/check.js';
import { config, files, indexFile } from '../../facts/basic.js';
import type { Checkpoint, Config, Files, JsonFile, Shard } from '../../facts/checkpoint.js';
import { faultText, refusalText } from '../../facts/faults.js';
import { looseName, parsedNames } from '../../facts/file-names.js';
import { unpushedShards } from '../../facts/lfs-objects.js';
import { hasWeights, isAbsent, shardList } from '../../facts/weight-files.js';
import { declaredInConfig } from '../../tensors/quant/declaration.js';
import { groupBy, namesOf } from '../../util/collections.js';
import { agree, count, digits } from '../../util/words.js';
import { fetchAdvice } from '../advice.js';
import { renameFiles, renameShardsIn } from '../renames.js';
import { indexRepair } from './repair/fix.js';
import { missingShard } from './rules.js';

type Shards = readonly [Shard, ...Shard[]];

/** An index that the main loader never opens. Deleting it is the fix, and not rebuilding it. */
const UNOPENED = { impacts: [breaksSomeUses('any')], help: 'delete the index', fix: undefined, refusal: undefined };

function staleIndex({ shards, substitutes }: Files, { loader }: Checkpoint, config?: Config): Description {
  const present = substitutes.filter(({ state }) => state !== 'absent');
  const name = present[0]?.name ?? '';
  const singleWins = loader === 'transformers' && /^(model\.safetensors|pytorch_model\.bin)$/.test(name);
  // ExLlama reads every file in the folder.
  const ignoresIndex = /^exl[23]$/.test((config && declaredInConfig(config)?.method) ?? '') || /^output[.-]/.test(name);
  const isInVllm = shards.some((shard) => shard.name.endsWith('.safetensors'));
  const effect = singleWins ? '; transformers takes that file, but vLLM and llama.cpp follow the index and fail' : '';
  return {
    message: `the index is left from another build: it names ${shardList(shards)}, but the folder has ${shardList(present)}${effect}`,
    help: 'rebuild the index from the shards that are there',
    ...((singleWins || ignoresIndex) && UNOPENED),
    impacts: [
      singleWins || ignoresIndex ? breaksSomeUses('any') : fails('own'),
      ...(isInVllm ? [fails('vllm'), fails('llama.cpp')] : []),
    ],
  };
}

function absent(shards: Shards, files: Files, { form, format }: Checkpoint): Description {
  const { length } = shards;
  if (length !== files.shards.length) {
    return {
      message: `${digits(length)} of ${count(files.shards.length, 'shard')} ${form === 'indexed' ? 'in the index ' : ''}${agree(length, 'does', 'do')} not exist: ${shardList(shards)}`,
      help: `add the ${agree(length, 'shard', 'shards')}${format === 'gguf' ? '' : ', or rebuild the index if you resharded'}`,
    };
  }
  const message = `${length > 1 ? `none of the ${digits(length)} shards in the index exists` : 'the one shard in the index does not exist'}: ${shardList(shards)}`;
  return files.isSuperseded
    ? { ...UNOPENED, message: `${message}; loaders take the other weights first`, help: 'delete this index' }
    : { message, help: 'add the shards', remedy: { code: 'kept-elsewhere' } };
}

/** Of two downloads of one shard, either may be the whole one. Whichever side has the odd spelling gives way. */
function renames(
  shards: Shards,
  { names, shards: listed }: Files,
  { folder }: Checkpoint,
  indexFile?: JsonFile,
): Fixing {
  const used = new Set(namesOf(listed));
  const spare = groupBy(
    names.filter((name) => !used.has(name)),
    looseName,
  );
  const pairs = shards.flatMap(({ name }) => (spare.get(looseName(name)) ?? []).map((from) => [from, name] as const));
  const isOneEach = pairs.length === shards.length && new Set(pairs.map(([, to]) => to)).size === shards.length;
  if (!isOneEach) return {};
  if (indexFile?.json?.problems.length !== 0 || pairs.some(([from]) => from !== looseName(from)))
    return { fix: renameFiles(folder, ...pairs), refusal: undefined };
  const edit = renameShardsIn(indexFile, new Map(pairs.map(([from, to]) => [to, from])));
  return {
    fix: { ...safeFix('spell the shards in the index as the files are', edit), uncovers: true },
    refusal: undefined,
  };
}

const misnamed = ([{ name }, ...others]: Shards, present: ReadonlyMap<string, string>): Description => ({
  message: `the index names "${name}", but the file is "${present.get(looseName(name))}": they differ by case, spaces, accents or a download's number${others.length ? ` (and ${others.length} more like it)` : ''}`,
  help: 'rename the file, or correct the index',
});

/** Something is at the shard's path, but not the weights. */
function unusable(shards: Shards, { require }: Checkpoint): Description {
  const stateOf = ({ size, standIn, fault }: Shard): string | undefined => {
    if (size === 0) return 'is empty';
    return standIn && require === 'weights' ? `is a ${standIn} pointer, not the weights` : fault && faultText(fault);
  };
  const texts = [...groupBy(shards, stateOf)].map(([state, [first, ...others]]) =>
    others.length
      ? `each of ${shardList([first, ...others])} ${state}`
      : `${first.name} ${isAbsent(first) ? refusalText(first) : state}`,
  );
  const [{ standIn, size }] = shards;
  return {
    message: texts.slice(0, 3).join('; '),
    help: standIn && size !== 0 ? fetchAdvice(standIn) : 'put the real file in its place',
  };
}

export const missingShardsCheck = defineCheck({
  rule: missingShard,
  what: 'whether the shards exist',
  impacts: [fails('any')],
  appliesTo: hasWeights,
  needs: { files, unpushedShards, indexRepair },
  optional: { indexFile, config },
  *run({ checkpoint, indexFile, files, config, unpushedShards, indexRepair }) {
    const { require } = checkpoint;
    const present = parsedNames(files.names).byLooseName;
    const unpushed = new Set(unpushedShards);
    function subjectOf(shard: Shard): string | undefined {
      const { state, size, name, standIn, fault } = shard;
      if (unpushed.has(shard)) return undefined;
      if (state === 'absent' && present.has(looseName(name))) return 'misnamed';
      if (isAbsent(shard)) return require === 'index' ? undefined : (fault?.code ?? 'shards');
      if (size === 0) return 'empty';
      return standIn && require === 'weights' ? `${standIn} pointer` : fault?.code;
    }
    function problemOf(subject: string, shards: Shards): Description {
      if (subject === 'misnamed')
        return { ...misnamed(shards, present), ...renames(shards, files, checkpoint, indexFile) };
      if (subject !== 'shards') return unusable(shards, checkpoint);
      return files.substitutes.length ? staleIndex(files, checkpoint, config) : absent(shards, files, checkpoint);
    }
    for (const [subject, shards] of groupBy([...files.shards, ...files.substitutes], subjectOf)) {
      if (!subject) continue;
      const substitutes = new Set(files.substitutes);
      yield {
        subject,
        items: namesOf(shards),
        lacks: namesOf(shards.filter((shard) => shard.state === 'absent' && !substitutes.has(shard))),
        explains: [{ about: 'size' }],
        at: { shard: shards[0].name },
        tensors: shards.flatMap(({ listed }) => listed),
        ...indexRepair(),
        ...problemOf(subject, shards),
      };
    }
    const { length } = files.shards.filter(isAbsent);
    if (require === 'index' && length)
      yield { unread: `only the index is required, and ${count(length, 'is', 'are')} not here` };
  },
});

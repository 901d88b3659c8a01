import type { Severity } from '../../engine/report.js';
import { absentWeights, otherWeights } from '../../facts/absence.js';
import type { Checkpoint, Files, Shard } from '../../facts/checkpoint.js';
import { faultText, refusalText } from '../../facts/faults.js';
import { looseName, parsedNames } from '../../facts/file-names.js';
import { missingObjects } from '../../facts/lfs-objects.js';
import type { Remedy } from '../../facts/unread.js';
import { isAbsent, shardList } from '../../facts/weight-files.js';
import { declaredInConfig } from '../../tensors/quant/declaration.js';
import { groupBy } from '../../util/collections.js';
import { agree, count, digits } from '../../util/words.js';
import { fetchAdvice, PUSH_OBJECTS } from '../advice.js';
import { missingObjectText } from '../git/missing-lfs-object.js';
import { legacyCheck } from '../legacy.js';
import { weightlessOutcomes } from './no-weights.js';
import { missingShard } from './rules.js';

interface Cause {
  readonly shards: readonly [Shard, ...Shard[]];
  readonly text: string;
  readonly help: string;
  readonly remedy?: Remedy;
  readonly severity?: Severity;
}

function staleIndex(shards: Cause['shards'], { substitutes }: Files, { loader }: Checkpoint, method?: string): Cause {
  const present = substitutes.filter(({ state }) => state !== 'absent');
  const singleWins =
    loader === 'transformers' && /^(model\.safetensors|pytorch_model\.bin)$/.test(present[0]?.name ?? '');
  // ExLlama reads every file in the folder.
  const ignoresIndex = /^exl[23]$/.test(method ?? '') || /^output[.-]/.test(present[0]?.name ?? '');
  const effect = singleWins ? '; transformers takes that file, but vLLM and llama.cpp follow the index and fail' : '';
  return {
    shards,
    text: `the index is left from another build: it names ${shardList(shards)}, but the folder has ${shardList(present)}${effect}`,
    help: singleWins || ignoresIndex ? 'delete the index' : 'rebuild the index from the shards that are there',
    severity: singleWins || ignoresIndex ? 'warning' : undefined,
  };
}

function noneThere(shards: Cause['shards'], { isSuperseded }: Files): Cause {
  const text = `${shards.length > 1 ? `none of the ${digits(shards.length)} shards in the index exists` : 'the one shard in the index does not exist'}: ${shardList(shards)}`;
  if (isSuperseded) {
    return {
      shards,
      text: `${text}; loaders take the other weights first`,
      help: 'delete this index',
      severity: 'warning',
    };
  }
  return { shards, text, help: 'add the shards', remedy: { code: 'kept-elsewhere' } };
}

function* causesOf(
  files: Files,
  checkpoint: Checkpoint,
  unpushed: ReadonlySet<Shard>,
  method?: string,
): Iterable<Cause> {
  const { require, form } = checkpoint;
  const present = parsedNames(files.names).byLooseName;
  const faultOf = (shard: Shard): string | undefined => {
    if (unpushed.has(shard)) return undefined;
    const { state, size, name, standIn } = shard;
    // Links to different targets are still one cause.
    const problem = shard.fault && faultText(shard.fault);
    if (state === 'absent' && present.has(looseName(name))) return 'misnamed';
    if (isAbsent(shard)) return require === 'index' ? undefined : (problem ?? 'absent');
    if (size === 0) return 'is empty';
    return standIn && require === 'weights'
      ? `is a ${standIn} ${standIn === 'Git LFS' ? 'pointer' : 'stand-in'}, not the weights`
      : problem;
  };
  for (const [fault, shards] of groupBy([...files.shards, ...files.substitutes], faultOf)) {
    const [first] = shards;
    const share = `${digits(shards.length)} of ${count(files.shards.length, 'shard')}`;
    if (fault === 'misnamed') {
      const text = `the index names "${first.name}", but the file is "${present.get(looseName(first.name))}"`;
      const more = shards.length > 1 ? ` (and ${shards.length - 1} more like it)` : '';
      yield {
        shards,
        text: `${text}: they differ by case, spaces, accents or a download's number${more}`,
        help: 'rename the file to match the index',
      };
    } else if (fault === 'absent' && files.substitutes.length) {
      yield staleIndex([...files.shards] as [Shard], files, checkpoint, method);
    } else if (fault === 'absent' && shards.length === files.shards.length) {
      yield noneThere(shards, files);
    } else if (fault === 'absent') {
      const text = `${share} ${form === 'indexed' ? 'in the index ' : ''}${agree(shards.length, 'does', 'do')} not exist: ${shardList(shards)}`;
      yield {
        shards,
        text,
        help: `add the ${agree(shards.length, 'shard', 'shards')}${checkpoint.format === 'gguf' ? '' : ', or rebuild the index if you resharded'}`,
      };
    } else if (fault) {
      const text =
        shards.length > 1
          ? `each of ${shardList(shards)} ${fault}`
          : `${first.name} ${isAbsent(first) ? refusalText(first) : fault}`;
      yield {
        shards,
        text,
        help: first.standIn && first.size !== 0 ? fetchAdvice(first.standIn) : 'put the real file in its place',
      };
    }
  }
}

export const missingShardCheck = legacyCheck({
  rule: missingShard,
  needs: ['files'],
  asks: { absence: absentWeights, otherWeights, missing: missingObjects },
  appliesTo: () => true,
  *check(facts) {
    const { checkpoint, files, config } = facts;
    if (checkpoint.format === 'none') return yield* weightlessOutcomes(facts);
    const missing = new Set(facts.missing?.shards);
    const unpushed = [...files.shards, ...files.substitutes].filter(
      (shard) => shard.fault?.code === 'lost' || missing.has(shard),
    );
    if (unpushed[0]) {
      yield {
        subject: 'LFS objects',
        message: missingObjectText(unpushed),
        help: PUSH_OBJECTS,
        at: { shard: unpushed[0].name },
        tensors: unpushed.flatMap(({ listed }) => listed),
      };
    }
    const causes = [...causesOf(files, checkpoint, new Set(unpushed), config && declaredInConfig(config)?.method)];
    const [first] = causes;
    if (first) {
      yield {
        subject: 'shards',
        severity: causes.every(({ severity }) => severity) ? 'warning' : undefined,
        message: causes
          .slice(0, 3)
          .map(({ text }) => text)
          .join('; '),
        help: first.help,
        remedy: first.remedy,
        lacks: files.shards.filter(({ state }) => state === 'absent').map(({ name }) => name),
        explains: [{ about: 'size' }],
        at: { shard: first.shards[0].name },
        tensors: causes.flatMap(({ shards }) => shards.flatMap(({ listed }) => listed)),
        // `withFixAdvice` withdraws this unless the index can be rebuilt.
        fixable: first.severity === undefined,
      };
    }
    const absent = files.shards.filter(isAbsent);
    if (checkpoint.require === 'index' && absent.length) {
      yield {
        unread: `whether the shards exist: only the index is required, and ${count(absent.length, 'is', 'are')} not here`,
      };
    }
  },
});

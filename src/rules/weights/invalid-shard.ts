import type { Outcome } from '../../engine/check.js';
import type { Problem } from '../../engine/problem.js';
import type { Facts, Shard, SomeFacts } from '../../facts/checkpoint.js';
import { deepReading } from '../../facts/deep/deep.js';
import { refusalText } from '../../facts/faults.js';
import { shardList } from '../../facts/weight-files.js';
import type { Damage } from '../../formats/weights/damage.js';
import { groupBy, unique } from '../../util/collections.js';
import { count, list, shorten } from '../../util/words.js';
import { legacyCheck } from '../legacy.js';
import { invalidShard } from './rules.js';

const KNOWN_FORMATS = ['pt', 'tf', 'flax', 'mlx'];
const SAVE = 'save the state dict alone, best with save_pretrained as safetensors';

/** A sound pickle that the Hugging Face loaders do not take, and how to mend it. Other libraries may expect just that. */
const UNFIT: Partial<Record<Damage['code'], string>> = {
  nested: SAVE,
  torchscript: SAVE,
  'no-state-dict': SAVE,
  'plain-pickle': SAVE,
  'refused-global': SAVE,
  'refused-opcode': "save it again with torch.save's default pickle_protocol, or as safetensors",
  deflated: 'restore the file as torch.save wrote it',
};

const HELP: Partial<Record<Damage['code'], string>> = {
  ...UNFIT,
  'conflicted-pointer': 'resolve the conflict by keeping the pointer of one side',
  'nul-padding': "replace the NUL bytes at the header's end with spaces, or save it with the safetensors library",
  'untyped-legacy': SAVE,
  'meta-tensor': 'gather the offloaded or sharded weights, and save again',
  'big-endian': 'unless that is meant, convert it with gguf-convert-endian',
};

/** Flair, for one, saves a whole model as pytorch_model.bin, with no config. */
const mayBeForOtherLibrary = ({ checkpoint: { loader, form }, files }: SomeFacts): boolean =>
  loader === 'other' || (loader === 'transformers' && form === 'single' && !files?.names.includes('config.json'));

function outcomeOf([first, ...others]: [Shard, ...Shard[]], code: Damage['code'], facts: SomeFacts): Outcome {
  const message = `${first.name} ${refusalText(first)}${others.length ? `; likewise ${shardList(others)}` : ''}`;
  if (UNFIT[code] && mayBeForOtherLibrary(facts))
    return { unread: `whether the model's own library loads ${first.name}: transformers would not` };
  return {
    subject: first.name,
    severity: code === 'big-endian' ? 'warning' : undefined,
    message,
    help: HELP[code] ?? 'the reader refuses this file: copy or download it again, or export it anew',
    at: { shard: first.name },
  };
}

function* unknownDtypes(headers: Facts['headers']): Iterable<Problem> {
  const strange = headers.filter(({ header }) => header.unknownDtypes.length);
  const [first] = strange;
  if (!first) return;
  const dtypes = list(unique(strange.flatMap(({ header }) => header.unknownDtypes)).map((dtype) => shorten(dtype, 40)));
  const [what, reader, release] = first.header.keys
    ? ['ggml', 'llama.cpp b9222', 'a release or a fork']
    : ['dtype', 'safetensors 0.8', 'a safetensors release'];
  yield {
    subject: 'dtype',
    severity: 'warning',
    message: `${shardList(strange)}: unknown ${what} ${dtypes}, which ${reader} refuses`,
    help: `check that your users have ${release} that knows it`,
    at: { shard: first.name },
  };
}

function* refusedFormat(headers: Facts['headers']): Iterable<Problem> {
  // Python takes an empty object for no metadata at all.
  const [refused, ...alike] = headers.filter(
    ({ header: { metadata = {} } }) => Object.keys(metadata).length && !KNOWN_FORMATS.includes(metadata.format ?? ''),
  );
  if (!refused) return;
  const format = refused.header.metadata?.format;
  yield {
    subject: 'format',
    severity: 'warning',
    failsIn4: true,
    message: `__metadata__ has ${format ? `format "${shorten(format, 40)}"` : 'no format'} in ${count(alike.length + 1, 'shard')}; transformers 4.57 refuses that, and 5 loads it`,
    help: 'save with metadata={"format": "pt"}',
    at: { shard: refused.name },
  };
}

export const invalidShardCheck = legacyCheck({
  rule: invalidShard,
  needs: ['files'],
  asks: { deep: deepReading },
  appliesTo: ({ format }) => format !== 'none',
  *check({ checkpoint, files, headers = [], deep }) {
    const foundLate = (deep?.files ?? []).flatMap(({ lateDamage: cause, ...file }): Shard[] =>
      cause ? [{ ...file, listed: [], cause }] : [],
    );
    // The same fault in many shards is one cause, whatever the numbers in it.
    for (const [code, shards] of groupBy(
      [...files.shards, ...files.substitutes, ...foundLate],
      ({ cause }) => cause?.code,
    ))
      if (code) yield outcomeOf(shards, code, { checkpoint, files });
    yield* unknownDtypes(headers);
    if (checkpoint.loader === 'transformers') yield* refusedFormat(headers);
  },
});

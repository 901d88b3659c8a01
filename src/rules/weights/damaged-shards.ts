import { defineCheck, fails, type Outcome } from '../../engine/check.js';
import { files, headers, indexFile } from '../../facts/basic.js';
import type { Checkpoint, Files, Shard } from '../../facts/checkpoint.js';
import { deepReading } from '../../facts/deep/deep.js';
import { refusalText } from '../../facts/faults.js';
import { unreadHeaders } from '../../facts/unread.js';
import { hasWeights, shardList } from '../../facts/weight-files.js';
import type { Damage } from '../../formats/weights/damage.js';
import { groupBy, namesOf } from '../../util/collections.js';
import { formatFix } from './other-format.js';
import { indexRepair } from './repair/fix.js';
import { invalidShard } from './rules.js';

const SAVE = 'save the state dict alone, best with save_pretrained as safetensors';

/** A sound pickle that the Hugging Face loaders do not take, and how to fix it. Other libraries may expect just that. */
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
const mayBeForOtherLibrary = ({ loader, form }: Checkpoint, { names }: Files): boolean =>
  loader === 'other' || (loader === 'transformers' && form === 'single' && !names.includes('config.json'));

function outcomeOf(
  [first, ...others]: [Shard, ...Shard[]],
  code: Damage['code'],
  checkpoint: Checkpoint,
  files: Files,
): Outcome {
  const message = `${first.name} ${refusalText(first)}${others.length ? `; likewise ${shardList(others)}` : ''}`;
  if (UNFIT[code] && mayBeForOtherLibrary(checkpoint, files))
    return { what: `whether the model's own library loads ${first.name}`, unread: 'transformers would not' };
  return {
    subject: first.name,
    items: namesOf([first, ...others]),
    impacts: UNFIT[code] ? [fails('own')] : undefined,
    unproven: code === 'big-endian',
    message,
    help: HELP[code] ?? 'the reader refuses this file: copy or download it again, or export it anew',
    at: { shard: first.name },
  };
}

export const damagedShardsCheck = defineCheck({
  rule: invalidShard,
  what: 'shard headers',
  impacts: [fails('any')],
  appliesTo: hasWeights,
  needs: { files, indexRepair },
  optional: { headers, indexFile, deep: deepReading },
  *run({ checkpoint, files, headers, indexFile, deep, indexRepair }) {
    const foundLate = (deep?.files ?? []).flatMap(({ lateDamage: cause, ...file }): Shard[] =>
      cause ? [{ ...file, listed: [], cause }] : [],
    );
    // The same damage in many shards is one cause, whatever the numbers in it.
    for (const [code, shards] of groupBy(
      [...files.shards, ...files.substitutes, ...foundLate],
      ({ cause }) => cause?.code,
    )) {
      if (!code) continue;
      const fix = code === 'other-format' ? formatFix({ checkpoint, files, indexFile }) : undefined;
      yield { ...outcomeOf(shards, code, checkpoint, files), ...(fix ? { fix } : { refusal: indexRepair().refusal }) };
    }
    const unread = unreadHeaders({ files, headers });
    if (unread) yield unread;
  },
});

import { count, digits } from '../base/words.js';
import type { Facts, JsonFile, SomeFacts } from '../folder/facts.js';
import { weightFiles } from '../folder/weight-files.js';

const FETCH = 'run `git lfs pull`, or pass --lfs';

function whyUnread(file: JsonFile | undefined): string | undefined {
  if (!file) return undefined;
  if (file.state === 'absent') return `there is no ${file.name}`;
  if (!file.standIn || file.json) return `${file.name} cannot be read`;
  return file.standIn === 'Git LFS'
    ? `${file.name} is an LFS pointer; ${FETCH} index`
    : `${file.name} is a ${file.standIn} stand-in; fetch its content`;
}

/** Why some or all shard headers were not read, and how to have them. */
export function whyNoHeaders({ files, headers = [] }: SomeFacts): string | undefined {
  const shards = files ? weightFiles(files) : [];
  const unread = shards.filter(({ header }) => !header);
  const [first] = unread;
  if (!first) return undefined;
  const subject = headers.length
    ? `the headers of ${digits(unread.length)} of ${count(shards.length, 'shard')}`
    : 'shard headers';
  if (!first.name.endsWith('.safetensors')) return `${subject}: only safetensors files have one`;
  const standIn = unread.find((shard) => shard.standIn && !shard.damage && !shard.problem)?.standIn;
  if (standIn === 'Git LFS') return `${subject}: LFS pointers stand in for the weights; ${FETCH} headers`;
  return `${subject}: ${standIn ? `${standIn} stands in for the weights; fetch their content` : 'the files are absent or damaged'}`;
}

/** Why a fact is unknown. Undefined where the checkpoint has no such thing to check, as a single file has no index. */
export function whyUnknown(fact: keyof Facts, facts: SomeFacts): string | undefined {
  const index = facts.index ? undefined : whyUnread(facts.indexFile);
  const config = whyUnread(facts.configFiles?.[0]);
  if (fact === 'config') return config && `tensors against the config: ${config}`;
  if (fact === 'index') return index && `the index: ${index}`;
  if (fact !== 'tensors' && fact !== 'headers') return undefined;
  if (index) return `the index: ${index}`;
  return whyNoHeaders(facts) ?? 'tensors: the index lists none';
}

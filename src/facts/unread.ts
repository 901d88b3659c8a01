import type { Skip } from '../engine/check.js';
import { count, digits } from '../util/words.js';
import type { Facts, JsonFile, SomeFacts } from './checkpoint.js';
import { weightFiles } from './weight-files.js';

export const SHOW_LINKED = 'name a folder that holds both the link and its target';

/** Only a stand-in is at hand, or the file is withheld. */
export const isUnfetched = (file?: JsonFile): boolean => Boolean(file?.isWithheld || (file?.standIn && !file.json));

/** That `what` was not checked, because the content of a small file could not be had. */
export function unreadSkip(what: string, { name, state, standIn, json, isWithheld, problem, fault }: JsonFile): Skip {
  if (isWithheld) return { skipped: `${what}: ${name} ${problem}; ${SHOW_LINKED}` };
  if (state === 'absent') return { skipped: `${what}: there is no ${name}` };
  if (!standIn || json || fault) return { skipped: `${what}: ${name} cannot be read` };
  return standIn === 'Git LFS'
    ? { skipped: `${what}: ${name} is an LFS pointer`, remedy: { code: 'fetch', what: 'index' } }
    : { skipped: `${what}: ${name} is a ${standIn} stand-in; fetch its content` };
}

/** Why some or all shard headers were not read, and how to have them. */
export function whyNoHeaders({ files, headers = [] }: SomeFacts): Skip | undefined {
  const shards = files ? weightFiles(files) : [];
  const unread = shards.filter(({ header }) => !header);
  const [first] = unread;
  if (!first) return undefined;
  const subject = headers.length
    ? `the headers of ${digits(unread.length)} of ${count(shards.length, 'shard')}`
    : 'shard headers';
  const withheld = unread.find(({ isWithheld }) => isWithheld);
  if (withheld) return unreadSkip(subject, withheld);
  if (!/\.(safetensors|bin|gguf)$/.test(first.name) || (first.state === 'file' && first.size && !first.damage))
    return { skipped: `${subject}: their format or their kind of tensor is not one that shard-lint reads` };
  const standIn = unread.find((shard) => shard.standIn && !shard.damage && !shard.fault)?.standIn;
  if (standIn === 'Git LFS')
    return { skipped: `${subject}: LFS pointers stand in for the weights`, remedy: { code: 'fetch', what: 'headers' } };
  return {
    skipped: `${subject}: ${standIn ? `${standIn} stands in for the weights; fetch their content` : 'the files are absent or damaged'}`,
  };
}

/** Why a fact is unknown. Undefined where the checkpoint has no such thing to check, as a single file has no index. */
export function whyUnknown(fact: keyof Facts, facts: SomeFacts): Skip | undefined {
  const { indexFile, configFiles: [configFile] = [] } = facts;
  const index = facts.index ? undefined : indexFile && unreadSkip('the index', indexFile);
  if (fact === 'config') return configFile && unreadSkip('tensors against the config', configFile);
  if (fact === 'index') return index;
  if (fact !== 'tensors' && fact !== 'headers') return undefined;
  return index ?? whyNoHeaders(facts) ?? { skipped: 'tensors: the index lists none' };
}

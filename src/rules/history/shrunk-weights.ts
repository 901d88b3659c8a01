import type { Problem } from '../../engine/problem.js';
import type { Config, Facts, Shard, SomeFacts } from '../../facts/checkpoint.js';
import { measuredAmong, shardList, weightFiles } from '../../facts/weight-files.js';
import { fieldChanges } from '../../formats/compare-configs.js';
import { sumOf } from '../../util/collections.js';
import { nameOf } from '../../util/paths.js';
import { byteSize } from '../../util/words.js';

/** Dropping the copy of a tied embedding takes up to two fifths off a small model. */
const SHARP_SHARE = 0.6;
/** Where a missing shard keeps `total_size` from showing a cut, any shrinkage that no header explains counts. */
const SLIGHT_SHARE = 0.99;
/** Every save writes these anew. */
const STAMP = /_version$|_name_or_path$/;

const bytesOf = (shards: readonly Shard[]): number => sumOf(shards, ({ size = 0 }) => size);

const isSameConfig = (before?: Config, now?: Config): boolean =>
  before && now ? [...fieldChanges(before.value, now.value)].every(({ path }) => STAMP.test(path)) : before === now;

const quantConfigsOf = ({ configFiles = [] }: SomeFacts): string =>
  configFiles
    .slice(1)
    .map(({ json, oid }) => json?.text ?? oid)
    .join();

/** Weights that are much smaller than in the base, though nothing else says that the model is another. */
export function shrunkWeights(
  facts: SomeFacts & Pick<Facts, 'files'>,
  adapters: { readonly before?: Config; readonly now?: Config },
): Problem | undefined {
  const { base, checkpoint, tensors, index } = facts;
  if (!base?.files || nameOf(base.checkpoint.path) !== nameOf(checkpoint.path)) return undefined;
  const isSame =
    checkpoint.loader === 'peft'
      ? adapters.now && isSameConfig(adapters.before, adapters.now)
      : isSameConfig(base.config, facts.config) && quantConfigsOf(base) === quantConfigsOf(facts);
  // Where tensors are gone by name, the rules for names say which.
  const hasFewerNames = tensors && base.tensors && tensors.byName.size < base.tensors.byName.size;
  if (!isSame) return undefined;
  const [allOld, all] = [weightFiles(base.files), weightFiles(facts.files)];
  const [old, now] = [measuredAmong(allOld), measuredAmong(all)];
  const isWhole = old.length === allOld.length && now.length === all.length;
  const isUnseen = now.length < all.length && index?.totalSize && index.totalSize === base.index?.totalSize;
  const byName = new Map(old.map((shard) => [shard.name, shard]));
  const smaller = now.flatMap((shard) => {
    const was = byName.get(shard.name);
    const share = isUnseen && !shard.header ? SLIGHT_SHARE : SHARP_SHARE;
    const isAlike = was && String(was.listed.toSorted()) === String(shard.listed.toSorted());
    return isAlike && (shard.listed.length || !hasFewerNames) && bytesOf([shard]) < share * bytesOf([was])
      ? [{ was, shard }]
      : [];
  });
  const isAllSmaller = isWhole && !hasFewerNames && bytesOf(now) < SHARP_SHARE * bytesOf(old);
  const [before, after] = isAllSmaller
    ? [old, now]
    : [smaller.map(({ was }) => was), smaller.map(({ shard }) => shard)];
  const shrinkage = bytesOf(before) - bytesOf(after);
  // Splitting anew moves bytes between files of the same names.
  if (!after[0] || (isWhole && bytesOf(old) - bytesOf(now) < shrinkage / 2)) return undefined;
  const stayed = checkpoint.format === 'gguf' ? 'the name is' : 'the name and the config are';
  return {
    subject: 'shrunk',
    unproven: true,
    message: `${shardList(after)} shrank from ${byteSize(bytesOf(before))} to ${byteSize(bytesOf(after))}, though ${stayed} as in the base: the weights are cut short, another model's, or in a narrower dtype`,
    help: 'upload or export again; if the change is meant, say so in the config or the name',
    at: { shard: after[0].name },
  };
}

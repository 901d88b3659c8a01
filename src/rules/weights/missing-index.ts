import { breaksSomeUses, defineCheck, fails } from '../../engine/check.js';
import { config, files, headers, index, tensors } from '../../facts/basic.js';
import type { SomeFacts } from '../../facts/checkpoint.js';
import {
  indexNameFor,
  loaderOfStem,
  type Naming,
  parsedNames,
  readIndexName,
  readWeightName,
} from '../../facts/file-names.js';
import { shardList } from '../../facts/weight-files.js';
import { nameOf } from '../../util/paths.js';
import { renameFiles } from '../renames.js';
import { indexRepair } from './repair/fix.js';
import { missingIndex } from './rules.js';

/** An ordinary index of an ordinary model's shards, under a name that no loader looks for. */
function isRenamedIndex({ checkpoint, index, config }: SomeFacts, shards: Naming): boolean {
  const named = readIndexName(nameOf(checkpoint.path));
  const isOrdinary = Boolean(index?.mapKey.length && config?.value.model_type && config.value.architectures);
  return (
    isOrdinary &&
    checkpoint.loader === 'other' &&
    named?.extension === shards.extension &&
    loaderOfStem(named.stem) === 'other'
  );
}

/** A single file of weights, or an index with shards of its kind, which the loader takes in their place. */
function isLoadedInstead(name: string, names: readonly string[]): boolean {
  const index = readIndexName(name);
  if (!index) return loaderOfStem(/^(\w+)\.(safetensors|bin)$/.exec(name)?.[1] ?? '') !== 'other';
  return loaderOfStem(index.stem) !== 'other' && parsedNames(names).namedLike(index).length > 0;
}

export const missingIndexCheck = defineCheck({
  rule: missingIndex,
  what: 'whether the shards have an index',
  impacts: [fails('own')],
  needs: { files, indexRepair },
  optional: { index, config, headers, tensors },
  *run(facts) {
    const { checkpoint, files } = facts;
    const { form, path } = checkpoint;
    const present = files.shards.filter(({ state }) => state !== 'absent');
    const naming = readWeightName(form === 'indexed' ? (present[0]?.name ?? '') : nameOf(path));
    if (!naming?.total) return;
    const wanted = indexNameFor(naming);
    const loader = form === 'indexed' ? loaderOfStem(naming.stem) : checkpoint.loader;
    const isRenamed = isRenamedIndex(facts, naming) && !files.names.includes(wanted);
    if (loader === 'other' || (form === 'indexed' && !isRenamed)) return;
    const hasOthers = !naming.variant && files.names.some((name) => isLoadedInstead(name, files.names));
    yield {
      subject: 'index',
      impacts: hasOthers ? [breaksSomeUses('own')] : undefined,
      message: `there is no ${wanted}, so ${loader} does not find ${shardList(present)}`,
      help: isRenamed
        ? `rename ${nameOf(path)} to that`
        : 'add the index that was saved with the shards, or write one from their headers',
      lacks: [wanted],
      ...(isRenamed ? { fix: renameFiles(checkpoint.folder, [nameOf(path), wanted]) } : facts.indexRepair()),
    };
  },
});

import { breaksSomeUses, defineCheck, loadsWrong } from '../../engine/check.js';
import { config, files, index } from '../../facts/basic.js';
import { parsedNames, readIndexName, readWeightName } from '../../facts/file-names.js';
import { forgottenShards } from '../../facts/weight-files.js';
import { nameOf } from '../../util/paths.js';
import { nameList } from '../../util/ranges.js';
import { indexRepair } from './repair/fix.js';
import { leftoverWeights } from './rules.js';

export const leftoverWeightsCheck = defineCheck({
  rule: leftoverWeights,
  what: 'weights from another save',
  impacts: [loadsWrong('own')],
  needs: { files, indexRepair },
  optional: { index, config },
  *run({ checkpoint: { path, form, loader }, files, index, config, indexRepair }) {
    const naming = form === 'indexed' ? readIndexName(nameOf(path)) : readWeightName(nameOf(path));
    if (!naming || (form === 'indexed' && !index?.shards.size)) return;
    const used = new Set([...files.shards, ...files.substitutes, ...forgottenShards(files)].map(({ name }) => name));
    const isMisnamed = files.shards.some(({ state }) => state === 'absent');
    const spare = parsedNames(files.names)
      .namedLike(naming)
      .filter(({ name }) => !used.has(name));
    const single = spare.find(({ total }) => total === undefined);
    if (single && loader !== 'other' && !config?.value.transformers_weights) {
      const wins = loader === 'transformers';
      yield {
        subject: single.name,
        unproven: !wins || single.extension !== 'safetensors',
        message: `${single.name} lies beside the index: ${wins ? 'transformers' : 'accelerate'} silently loads it and ignores the shards`,
        help: `delete ${single.name} or, if it is the newer save, the index and its shards`,
        refusal: indexRepair().refusal,
        at: { shard: single.name },
      };
    }
    const numbered = spare.filter(({ total }) => total !== undefined).map(({ name }) => name);
    if (numbered[0] && !isMisnamed) {
      yield {
        subject: 'numbered',
        items: numbered,
        impacts: [breaksSomeUses('any')],
        about: files.unlisted.length === numbered.length ? 'spare-file' : 'stale-file',
        message: `the checkpoint does not use ${nameList(numbered)}; mlx-lm and TGI load every file, used or not`,
        help: 'delete what is left from another save; if these are part of the model, rebuild the index',
        refusal: indexRepair().refusal,
        at: { shard: numbered[0] },
      };
    }
  },
});

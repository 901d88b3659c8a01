import { defineRule } from '../../engine/check.js';
import { parsedNames, readIndexName, readWeightName } from '../../facts/file-names.js';
import { forgottenShards } from '../../facts/weight-files.js';
import { nameOf } from '../../util/paths.js';
import { nameList } from '../../util/ranges.js';

export const leftoverWeights = defineRule({
  id: 'leftover-weights',
  severity: 'warning',
  needs: ['files'],
  stage: 'names',
  docs: {
    summary: 'Weights from another save lie beside the checkpoint.',
    why: 'Saving does not clear a folder. transformers takes a `model.safetensors` before the index, and mlx-lm and TGI load every file they find.',
    reports: [
      'As an error: a `model.safetensors` that silently wins over the index.',
      'Numbered shards of the same name that the index does not use.',
    ],
    allows: ['Sidecars, adapters, variants such as `fp16`, `consolidated` sets, and a `.bin` copy beside safetensors.'],
  },
  *check({ checkpoint: { path, form, loader }, files, index, config }) {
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
        severity: wins && single.extension === 'safetensors' ? 'error' : undefined,
        message: `${single.name} lies beside the index: ${wins ? 'transformers' : 'accelerate'} silently loads it and ignores the shards`,
        help: `delete ${single.name} or, if it is the newer save, the index and its shards`,
        at: { shard: single.name },
      };
    }
    const numbered = spare.filter(({ total }) => total !== undefined).map(({ name }) => name);
    if (numbered[0] && !isMisnamed) {
      yield {
        subject: 'numbered',
        about: files.unlisted.length === numbered.length ? 'spare-file' : undefined,
        message: `the checkpoint does not use ${nameList(numbered)}; mlx-lm and TGI load every file, used or not`,
        help: 'delete what is left from another save; if these are part of the model, rebuild the index',
        at: { shard: numbered[0] },
      };
    }
  },
});

import { defineCheck } from '../../engine/check.js';
import { vllmKeys } from '../../expect/vllm/keys.js';
import { served } from '../../expect/vllm/served.js';
import { files, index, tensors } from '../../facts/basic.js';
import { withoutWeight } from '../../tensors/parameters.js';
import { LANGUAGE_HEAD, TOKEN_EMBEDDING } from '../../tensors/roles.js';
import { inEachRelease } from '../each-release.js';
import { renameTensors } from '../renames.js';
import { missingComponent } from '../tensors/rules.js';
import { readsCheckpoint, vllmCheck } from './facts.js';

export const tiedInVllm = defineCheck({
  ...vllmCheck,
  rule: missingComponent,
  what: 'tied embeddings in vLLM',
  needs: { readsCheckpoint, tensors, files, served, keysOf: vllmKeys },
  optional: { index },
  run: ({ served, keysOf, ...weights }) =>
    inEachRelease('vllm', served, function* (model) {
      const keys = keysOf(model);
      const { placements = [], expectation } = keys?.match ?? {};
      const storedAs = (name: string) =>
        placements.find(({ expectedTensor }) => expectedTensor?.name === name)?.stored.name;
      for (const tied of new Set(expectation?.ties.values())) {
        const embedding = tied.find((name) => TOKEN_EMBEDDING.test(withoutWeight(name)));
        const [head, ...others] = tied.flatMap((name) => storedAs(name) ?? []);
        if (!embedding || !head || others.length || !LANGUAGE_HEAD.test(withoutWeight(head))) continue;
        const title = `rename ${head} to ${embedding}`;
        yield {
          subject: 'vllm tied',
          effect: 'loads-wrong',
          unproven: !keys?.isSure,
          message: `of the tied pair only ${head} is stored, and vLLM takes both from ${embedding}`,
          does: 'leaves the embeddings empty',
          help: 'store the tensor under the name of the embeddings, as save_pretrained() does',
          ...renameTensors(weights, { title, safety: 'safe' }, (name) => (name === head ? embedding : name)),
          tensors: [head],
        };
      }
    }),
});

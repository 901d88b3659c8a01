import { defineCheck, loadsWrong } from '../../engine/check.js';
import { files } from '../../facts/basic.js';
import type { Fact } from '../../facts/context.js';
import { withoutDvc } from '../../facts/roles.js';
import { TORCH_GLOB } from '../../loaders/llama-cpp.js';
import { GLOB, misnamedWeights } from '../../loaders/mlx-lm.js';
import { unique } from '../../util/collections.js';
import { list } from '../../util/words.js';
import { CONVERTER, convertCheck, NO_LOAD } from './facts.js';

interface Found {
  /** Sorted, as it reads them. */
  readonly names: readonly string[];
  /** It then reads the files that the index names instead. */
  readonly hasIndex: boolean;
}

/** The weights that the converter finds by their names. A shard that is only absent is another finding. */
export const foundWeights: Fact<Found> = ({ folder, facts }) => {
  const all = unique([...folder.names.map(withoutDvc), ...facts.files.shards.map(({ name }) => name)]).sort();
  const isSafetensors = all.some((name) => GLOB.test(name));
  return {
    names: all.filter((name) => (isSafetensors ? GLOB : TORCH_GLOB).test(name)),
    hasIndex: all.includes(`${isSafetensors ? 'model.safetensors' : 'pytorch_model.bin'}.index.json`),
  };
};

export const filesInConverter = defineCheck({
  ...convertCheck,
  what: 'the files that llama.cpp’s converter reads',
  appliesTo: ({ isMain, loader, format }) => isMain && format !== 'gguf' && ['transformers', 'other'].includes(loader),
  needs: { files, foundWeights },
  *run({ checkpoint, files: { shards, names: beside }, foundWeights: { names, hasIndex } }) {
    const own = checkpoint.loader === 'other' ? misnamedWeights(beside) : shards.map(({ name }) => name);
    if (hasIndex || !own.length) return;
    if (!names.length) {
      return yield {
        subject: 'converter files',
        items: own,
        // With --mistral-format, it reads those.
        unproven: beside.includes('params.json') && own.some((name) => name.startsWith('consolidated')),
        impacts: NO_LOAD,
        message: `${CONVERTER} looks for model*.safetensors and pytorch_model*.bin, and writes no tensors for ${list(own, 2)}`,
        help: 'save the model again with save_pretrained(), or rename the files, in the index too',
      };
    }
    const later = names.filter((name) => own.every((shard) => name > shard));
    if (!later.length) return;
    yield {
      subject: 'converter spare files',
      items: later,
      impacts: [loadsWrong('llama.cpp')],
      unproven: true,
      message: `with no index, ${CONVERTER} also reads ${list(later)}, whose tensors replace those of the same names`,
      help: 'move the other weights out of the folder',
    };
  },
});

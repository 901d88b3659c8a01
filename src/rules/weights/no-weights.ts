import { defineCheck, type Fix, fails, type Problem } from '../../engine/check.js';
import { type Absence, absentWeights, otherWeights } from '../../facts/absence.js';
import { config, files } from '../../facts/basic.js';
import type { Facts, SomeFacts } from '../../facts/checkpoint.js';
import { readWeightName } from '../../facts/file-names.js';
import { AMBIGUOUS_WEIGHTS, strayWeights } from '../../facts/weightless.js';
import { hasRemoteCode } from '../../formats/config.js';
import { SIDECAR_CONFIG } from '../../tensors/quant/declaration.js';
import { nameOf } from '../../util/paths.js';
import { nameList } from '../../util/ranges.js';
import { renameFiles } from '../renames.js';
import { missingShard } from './rules.js';

function misnamed(
  { checkpoint, files, config }: SomeFacts & Pick<Facts, 'files'>,
  { name, proof }: Absence,
  strays: readonly string[],
): Problem {
  const { loader } = checkpoint;
  // AutoGPTQ, a model's own code and the single-file loaders of diffusers are told a file's name, and other runtimes
  // have names of their own.
  const mayBeNamed =
    loader === 'diffusers' ||
    strays.some((file) => AMBIGUOUS_WEIGHTS.test(file)) ||
    (config && hasRemoteCode(config)) ||
    files.names.some((file) => SIDECAR_CONFIG.test(file));
  const [stray = ''] = strays;
  const isPickle = stray.toLowerCase().endsWith('.bin');
  const wanted = isPickle ? name.replace(/^model\./, 'pytorch_model.').replace(/safetensors$/, 'bin') : name;
  const { total = 1, extension } = readWeightName(stray.toLowerCase()) ?? {};
  const isWhole = strays.length === 1 && total === 1 && wanted.endsWith(`.${extension}`);
  // It may be any model's, so the lint that follows must find no error in it.
  const fix: Fix = {
    ...renameFiles(checkpoint.folder, [stray, wanted]),
    safety: mayBeNamed ? 'unsafe' : 'safe',
    uncovers: false,
  };
  return {
    ...(isWhole && { fix }),
    subject: 'misnamed',
    impacts: [fails('own')],
    unproven: mayBeNamed && !proof,
    message: `the only weights are ${nameList(strays)}, but ${loader} looks for ${wanted} or an index, and finds no weights`,
    help:
      strays.length > 1
        ? `rename the model's file to ${wanted}, or add the index of the shards`
        : `rename it to ${wanted}`,
    at: { shard: stray },
  };
}

/** For a folder that describes a model, and has no weights that its loader takes. */
export const noWeightsCheck = defineCheck({
  rule: missingShard,
  what: 'whether the weights exist',
  impacts: [fails('any')],
  appliesTo: ({ format }) => format === 'none',
  needs: { files },
  optional: { config, absence: absentWeights, otherWeights },
  *run(facts) {
    const { checkpoint, files, absence, otherWeights } = facts;
    if (otherWeights && !/\.(gguf|onnx)$/.test(otherWeights))
      yield { what: 'weights for other runtimes, such as OpenVINO', unread: 'only their presence is checked' };
    if (!absence) return;
    const { name, proof } = absence;
    const strays = checkpoint.loader === 'other' ? [] : strayWeights(files.names);
    if (checkpoint.require === 'index' && proof !== 'named') {
      yield { unread: 'only the index is required, and there are none here' };
    } else if (strays.length) {
      yield misnamed(facts, absence, strays);
    } else {
      const manifest = nameOf(checkpoint.path);
      const state =
        proof === 'deleted'
          ? `the weights are gone and ${manifest} is still there`
          : `there are no weights beside ${manifest}`;
      yield {
        subject: 'shards',
        unproven: !proof,
        message: `${state}, so the loader finds no ${name} and no index`,
        help: proof === 'deleted' ? 'restore the weights, or remove the config too' : 'add the weights',
        remedy: proof === 'deleted' || proof === 'named' ? undefined : { code: 'kept-elsewhere' },
        lacks: absence.unstaged,
      };
    }
  },
});

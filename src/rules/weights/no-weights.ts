import type { Outcome } from '../../engine/check.js';
import type { Problem } from '../../engine/problem.js';
import type { Absence } from '../../facts/absence.js';
import type { Facts, SomeFacts } from '../../facts/checkpoint.js';
import { strayWeights } from '../../facts/weightless.js';
import { hasRemoteCode } from '../../formats/config.js';
import { SIDECAR_CONFIG } from '../../tensors/quant/declaration.js';
import { nameOf } from '../../util/paths.js';
import { nameList } from '../../util/ranges.js';

type Known = SomeFacts & Pick<Facts, 'files'> & { readonly absence?: Absence; readonly otherWeights?: string };

function misnamed({ checkpoint, files, config }: Known, { name, proof }: Absence, strays: readonly string[]): Problem {
  const { loader } = checkpoint;
  // AutoGPTQ, a model's own code and the single-file loaders of diffusers are told a file's name.
  const mayBeNamed =
    loader === 'diffusers' ||
    (config && hasRemoteCode(config)) ||
    files.names.some((file) => SIDECAR_CONFIG.test(file));
  const [stray = ''] = strays;
  const isPickle = stray.toLowerCase().endsWith('.bin');
  const wanted = isPickle ? name.replace(/^model\./, 'pytorch_model.').replace(/safetensors$/, 'bin') : name;
  return {
    subject: 'shards',
    severity: mayBeNamed && !proof ? 'warning' : undefined,
    message: `the only weights are ${nameList(strays)}, but ${loader} looks for ${wanted} or an index, and finds no weights`,
    help:
      strays.length > 1
        ? `rename the model's file to ${wanted}, or add the index of the shards`
        : `rename it to ${wanted}`,
    at: { shard: stray },
  };
}

/** For a folder that describes a model, and has no weights that its loader takes. */
export function* weightlessOutcomes(facts: Known): Iterable<Outcome> {
  const { checkpoint, files, absence, otherWeights } = facts;
  if (otherWeights && !otherWeights.endsWith('.gguf'))
    yield { unread: 'weights for other runtimes, such as ONNX: only their presence is checked' };
  if (!absence) return;
  const { name, proof } = absence;
  const strays = checkpoint.loader === 'other' ? [] : strayWeights(files.names);
  if (checkpoint.require === 'index' && proof !== 'named') {
    yield { unread: 'whether the weights exist: only the index is required, and there are none here' };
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
      severity: proof ? undefined : 'warning',
      message: `${state}, so the loader finds no ${name} and no index`,
      help: proof === 'deleted' ? 'restore the weights, or remove the config too' : 'add the weights',
      remedy: proof === 'deleted' || proof === 'named' ? undefined : { code: 'kept-elsewhere' },
      lacks: absence.unstaged,
    };
  }
}

import { asStrings } from '../../../../formats/json/json.js';
import { blockSizeOf } from '../../../../tensors/quant/methods/compressed-tensors.js';
import { quoted } from '../../../../util/words.js';
import { exactList, lacking, type Method, type Storage, unlessListed } from './method.js';

export const fp8: Method = {
  changes: ['0.24'],
  *refusals(declared) {
    yield* lacking(declared, ['activation_scheme']);
    const { activation_scheme: scheme, weight_block_size: blocks } = declared.settings;
    if (scheme === undefined || scheme === 'dynamic' || (scheme === 'static' && blocks == null)) return;
    yield {
      key: ['activation_scheme'],
      message: `activation_scheme is ${quoted(scheme)}${scheme === 'static' ? ' with weight_block_size' : ''}`,
      help: 'write "dynamic", and remove any input scales from the weights',
    };
  },
  reader({ declared: { settings }, model, since }) {
    // The experts are then stored in another way.
    if (settings.store_dtype || settings.expert_dtype) return undefined;
    const field = asStrings(settings.ignored_layers).length ? 'ignored_layers' : 'modules_to_not_convert';
    const isIgnored = exactList(asStrings(settings[field]).flatMap(model.entry), since('0.24'));
    const blockSize = blockSizeOf(settings.weight_block_size);
    const storage: Storage = {
      schemes: ['fp8'],
      blockSize,
      isPerTensor: !blockSize,
      members: ['weight', blockSize ? 'weight_scale_inv' : 'weight_scale'],
      strays: settings.activation_scheme === 'dynamic' ? ['input_scale'] : [],
    };
    return {
      build: (layer) => (layer.kind === 'head' ? 'plain' : unlessListed(isIgnored(layer), storage)),
      list: { field, matching: 'full names only' },
    };
  },
};

/** It quantizes the experts alone, and reads no list. */
export const mxfp4: Method = {
  changes: [],
  reader: () => ({ build: ({ kind }) => (kind === 'experts' ? { schemes: ['mxfp4'], members: [] } : 'plain') }),
};

import { asCount, asString, asStrings, isObject, type JsonObject } from '../../../../formats/json/json.js';
import { anyOf } from '../../../../formats/patterns.js';
import { moduleName } from '../../../../tensors/parameters.js';
import { isPlainName, textFinder, wildcard } from '../../../../tensors/quant/entries.js';
import { byModule } from '../../../../tensors/quant/exclusions.js';
import { entriesOf } from '../../../../tensors/quant/methods/settings.js';
import type { Version } from '../../../../util/versions.js';
import { quoted } from '../../../../util/words.js';
import { isWeightOnly } from '../../../quant/stale-settings.js';
import { type Layer, pieceNames, waysStored } from '../layers.js';
import { agreed, type Built, exactList, type Method, type Refusal, type Storage, unlessListed } from './method.js';

/** The first release that takes an algorithm from config.json, and from hf_quant_config.json alone. */
const ALGORITHMS = new Map<string, readonly [inConfig: Version, inSidecar?: Version]>([
  ['FP8', ['0.0', '0.0']],
  ['FP8_PER_CHANNEL_PER_TOKEN', ['0.0', '0.0']],
  ['FP8_PB_WO', ['0.0', '0.0']],
  ['NVFP4', ['0.0', '0.0']],
  ['MXFP8', ['0.0']],
  ['MIXED_PRECISION', ['0.0', '0.33']],
  ['W4A16_NVFP4', ['0.21']],
  ['INT8_PB_WO', ['0.35', '0.35']],
  ['W8A16_FP8', ['0.36', '0.36']],
]);
const TOWER = /vision_tower|vision_model|vit_large_projector/;

const wholeName = (entry: string) => wildcard(entry, '$');

const algorithmOf = ({ quant_algo }: JsonObject): string => asString(quant_algo)?.toUpperCase() ?? '';

const EXPERTS_BY_CHANNEL: Refusal = {
  key: ['quant_algo'],
  message: 'the experts have one scale a channel',
  help: 'quantize again to FP8, which has one scale a tensor, or with llmcompressor’s FP8_DYNAMIC',
};

function storageOf(settings: JsonObject, { kind }: Layer): Storage | undefined {
  const algorithm = algorithmOf(settings);
  const members = ['weight', 'weight_scale'];
  if (/^(W4A16_)?NVFP4$/.test(algorithm)) {
    const groupSize = asCount(settings.group_size) ?? 16;
    return { schemes: ['modelopt-nvfp4'], members: [...members, 'weight_scale_2'], groupSize };
  }
  if (algorithm === 'FP8' && !isWeightOnly(settings)) members.push('input_scale');
  const refusal = kind === 'experts' && algorithm.includes('PER_CHANNEL') ? EXPERTS_BY_CHANNEL : undefined;
  return /^(MX)?FP8/.test(algorithm) ? { schemes: ['scaled'], members, refusal } : undefined;
}

/** Under mixed precision each module names its algorithm, and vLLM leaves plain those of one that it lacks. */
function mixedPrecision({ quantized_layers }: JsonObject): (layer: Layer) => Built {
  const settingsOf = byModule(entriesOf(quantized_layers));
  return (layer) => {
    const named = waysStored(layer).flatMap((way) => [settingsOf(moduleName(way))].filter(isObject));
    const [own] = named;
    if (!own) return layer.parameters.some(({ scheme }) => scheme) ? undefined : 'plain';
    if (agreed(named.map(algorithmOf)) === 'split') return 'split';
    if (/AWQ|_SQ_/.test(algorithmOf(own))) return 'plain';
    return /^(FP8|NVFP4)$/.test(algorithmOf(own)) ? storageOf(own, layer) : undefined;
  };
}

export const modelopt: Method = {
  changes: ['0.23', '0.24', '0.33', '0.36'],
  *refusals({ settings: { quant_algo: written }, isSidecar }) {
    if (typeof written !== 'string') return;
    const firsts = ALGORITHMS.get(written.toUpperCase());
    const before = firsts?.[isSidecar ? 1 : 0];
    if (before === '0.0') return;
    const isMisplaced = isSidecar && firsts && firsts[0] !== before;
    yield {
      key: ['quant_algo'],
      before,
      message: `quant_algo is ${quoted(written)}${isMisplaced ? ', and only hf_quant_config.json says so' : ''}`,
      help: isMisplaced
        ? 'export again with a ModelOpt that also writes quantization_config into config.json'
        : 'quantize again to FP8 or NVFP4',
    };
  },
  reader({ declared: { settings, isSidecar }, model, compiled, since }) {
    if (!ALGORITHMS.has(algorithmOf(settings))) return undefined;
    const isMixed = algorithmOf(settings) === 'MIXED_PRECISION';
    const builtFor = isMixed ? mixedPrecision(settings) : (layer: Layer) => storageOf(settings, layer);
    const isOlderField = since('0.33') && settings.exclude_modules && !Object.hasOwn(settings, 'ignore');
    const field = isSidecar || isOlderField ? 'exclude_modules' : 'ignore';
    // In a class that renames, `name*` means the module and what is in it.
    const entries = asStrings(settings[field])
      .flatMap((one) =>
        model.renamesEntries && /[^.]\*$/.test(one) ? [one.slice(0, -1), `${one.slice(0, -1)}.*`] : one,
      )
      .flatMap(model.entry);
    const isNamed = exactList(entries, since('0.24'));
    const { partOf } = textFinder(entries);
    const isWild = anyOf(entries.filter((entry) => !isPlainName(entry)).map((entry) => compiled(entry, wholeName)));
    const matches = (name: string): boolean => partOf(name) || isWild(name);
    return {
      build(layer) {
        if (layer.kind === 'head' && !since('0.23')) return 'plain';
        const pieces = since('0.36') ? pieceNames(layer) : [];
        if (pieces.length && pieces.every(matches)) return 'plain';
        const isExcluded = isNamed(layer) || matches(layer.name) || (!isMixed && TOWER.test(layer.name));
        return unlessListed(isExcluded, builtFor(layer));
      },
      list: { field, matching: 'parts of names, or wildcards' },
    };
  },
};

import { asObject, asString, asStrings, isObject, type JsonObject } from '../../../../formats/json/json.js';
import { anyOf, candidatesIn, literalSource, type Matcher, pythonPattern } from '../../../../formats/patterns.js';
import { recipeOf } from '../../../../tensors/quant/methods/compressed-tensors.js';
import { entriesOf } from '../../../../tensors/quant/methods/settings.js';
import { quoted } from '../../../../util/words.js';
import { type Layer, pieceNames } from '../layers.js';
import { agreed, type Built, isListed, type Method, type Storage } from './method.js';

const MEMBERS = new Map([
  ['ct-8bit', ['weight', 'weight_scale']],
  ['ct-int-packed', ['weight_packed', 'weight_scale']],
  ['ct-mxfp4', ['weight_packed', 'weight_scale']],
  ['ct-nvfp4', ['weight_packed', 'weight_scale', 'weight_global_scale']],
]);
const USUAL_EXPERT = ['gate_proj', 'up_proj', 'down_proj'];

/** `kind` tells apart the groups that have the same tensors, such as INT8 and FP8. */
function storageOf(group: JsonObject, format: string): (Storage & { kind: string }) | undefined {
  const recipe = recipeOf(group, format);
  const members = MEMBERS.get(String(recipe.schemes));
  if (!members || !isObject(group.weights)) return undefined;
  const { asymmetric, staticInput } = recipe.conditions ?? {};
  const strays = [...(asymmetric ? [] : ['weight_zero_point']), ...(staticInput ? [] : ['input_scale'])];
  return { ...recipe, members, strays, kind: `${asString(group.weights.type)} ${asString(group.weights.strategy)}` };
}

const isPattern = (entry: string): boolean => entry.startsWith('re:');

const matcherOf = (entry: string): Matcher =>
  isPattern(entry)
    ? pythonPattern(entry.slice(3))
    : Object.assign((name: string) => name === entry, { sources: [literalSource(entry)] });

export const compressedTensors: Method = {
  changes: ['0.27', '0.30', '0.32', '0.36'],
  *refusals({ settings }) {
    for (const [name, group] of entriesOf(settings.config_groups)) {
      const order = asObject(group.weights)?.actorder;
      if (order !== true && order !== 'group' && order !== 'dynamic') continue;
      yield {
        key: ['config_groups', name, 'weights', 'actorder'],
        since: '0.30',
        message: `actorder is ${quoted(order)}`,
        help: 'quantize again with actorder="weight"; changing only the config gives wrong weights',
      };
      break;
    }
    if (settings.ignore === null)
      yield { key: ['ignore'], message: 'ignore is null', help: 'write a list, which may be empty', rightValue: [] };
    if (asStrings(asObject(settings.sparsity_config)?.targets).length) {
      const help = 'save it again without sparsity compression, and with no sparsity_config';
      yield { key: ['sparsity_config'], since: '0.22', message: 'the config declares sparsity', help };
    }
  },
  reader({ declared: { settings }, model, compiled, since }) {
    if (asStrings(asObject(settings.sparsity_config)?.targets).length) return undefined;
    // Patterns are not renamed.
    const entriesIn = (list: unknown): string[] =>
      asStrings(list).flatMap((entry) => (entry.includes('.') && !isPattern(entry) ? model.entry(entry) : entry));
    const byTarget = new Map(
      entriesOf(settings.config_groups).flatMap(([, group]) => {
        const storage = storageOf(group, asString(settings.format) ?? '');
        return entriesIn(group.targets).map((target) => [target, storage] as const);
      }),
    );
    const targets = [...byTarget.keys()].map((target) => ({ target, matches: compiled(target, matcherOf) }));
    const targetsFor = candidatesIn(targets, ({ matches }) => matches.sources);
    const targetOf = (name: string) => targetsFor(name).find(({ matches }) => matches(name))?.target;
    const builtFor = (target?: string): Built => (target === undefined ? 'plain' : byTarget.get(target));
    const byClass = (...names: string[]) => names.find((name) => byTarget.has(name));

    const ignore = entriesIn(settings.ignore);
    const names = new Set(ignore);
    const isNamed = (name: string): boolean => names.has(name);
    const isPatterned = anyOf(ignore.filter(isPattern).map((entry) => compiled(entry, matcherOf)));
    const isIgnored = (name: string): boolean => isNamed(name) || isPatterned(name);

    /** The first expert stands for all. */
    function experts({ name, pieces }: Layer): Built {
      const asked = (since('0.32') ? pieces : USUAL_EXPERT).map((piece) => `${name}.0.${piece}`);
      const buildAll = (parts: string[], fallback?: string): Built =>
        agreed(parts.map((part) => (isIgnored(part) ? 'plain' : builtFor(targetOf(part) ?? fallback))));
      const built = buildAll(asked, byClass('RoutedExperts', 'FusedMoE', 'Linear'));
      const triesStacked = since('0.36') && built === 'plain' && !asked.some(isIgnored);
      return triesStacked ? buildAll([`${name}.gate_up_proj`, `${name}.down_proj`]) : built;
    }

    function linear(layer: Layer): Built {
      const ignored = isListed(layer, isIgnored, since('0.30') ? isIgnored : isNamed);
      if (ignored) return ignored === true ? 'plain' : ignored;
      const ofClass = layer.kind === 'linear' ? byClass('Linear') : undefined;
      const direct = targetOf(layer.name) ?? (since('0.27') ? undefined : ofClass);
      if (direct !== undefined) return builtFor(direct);
      const ofPieces = pieceNames(layer).map(targetOf);
      return ofPieces.length && !ofPieces.includes(undefined) ? agreed(ofPieces.map(builtFor)) : builtFor(ofClass);
    }

    return {
      build: (layer) => (layer.kind === 'experts' ? experts(layer) : linear(layer)),
      list: { field: 'ignore', matching: 'full names, or "re:" patterns for its own names' },
      entryFor: ({ kind, name }) => (kind === 'experts' ? `re:${literalSource(`${name}.`)}` : undefined),
    };
  },
};

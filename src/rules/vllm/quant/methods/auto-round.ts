import { asString, asStrings, type JsonObject } from '../../../../formats/json/json.js';
import { candidatesIn, pythonPattern, pythonRefuses } from '../../../../formats/patterns.js';
import { moduleName } from '../../../../tensors/parameters.js';
import { entriesOf, widths } from '../../../../tensors/quant/methods/settings.js';
import { type Layer, pieceNames } from '../layers.js';
import { PACKED_INTEGERS } from './gptq.js';
import { agreed, type Built, type Method } from './method.js';

const SCHEMES = new Map([
  ['auto_round:auto_gptq', 'gptq'],
  ['auto_round:auto_awq', 'awq'],
]);

const anywhere = (text: string) => pythonPattern(`.*?(?:${text})`, { text });

const endingsOf = (name: string): string[] => [...name.matchAll(/\./g)].map(({ index }) => name.slice(index + 1));

export const autoRound: Method = {
  changes: ['0.24', '0.27', '0.35'],
  reader({ declared: { settings }, model, isSafetensors, compiled, since }) {
    const scheme = SCHEMES.get(asString(settings.packing_format) ?? 'auto_round:auto_gptq');
    if (!scheme || (settings.data_type ?? 'int') !== 'int') return undefined;
    const extras = new Map(
      entriesOf(settings.extra_config).flatMap(([key, extra]) =>
        model.entry(key).map((name) => [name, extra] as const),
      ),
    );
    const patterns = [...extras]
      .filter(([key]) => /[*+?^$()[\]{}|\\]/.test(key) && !pythonRefuses(key))
      .map(([key, extra]) => ({ matches: compiled(key, anywhere), extra }));
    const patternsFor = candidatesIn(patterns, ({ matches }) => matches.sources);
    const extraFor = (name: string) =>
      extras.get(name) ?? patternsFor(name).find(({ matches }) => matches(name))?.extra;
    const written = settings.block_name_to_quantize ?? settings.to_quant_block_names;
    const blocks = (asString(written)?.split(',') ?? asStrings(written)).flatMap(model.entry);

    function builtWith(extra: JsonObject | undefined, isQuantized: boolean): Built {
      const sizes = { ...(isQuantized ? widths(settings) : { bits: 16 }), ...widths(extra ?? {}) };
      return (sizes.bits ?? 0) >= 16 ? 'plain' : { schemes: [scheme as string], members: PACKED_INTEGERS, ...sizes };
    }
    const isFoundPlain = ({ kind, name, parameters }: Layer): boolean =>
      kind === 'linear' &&
      parameters.some((one) => !one.scheme && [name, `model.${name}`].includes(model.entry(moduleName(one))[0] ?? ''));

    function build(layer: Layer): Built {
      const { kind, name } = layer;
      const named = [name, `model.${name}`].map((key) => extras.get(key));
      if (named.some((extra) => extra && (widths(extra).bits ?? 16) >= 16)) return 'plain';
      if (since('0.35') && isSafetensors && isFoundPlain(layer)) return 'plain';
      const key = [name, ...(since('0.27') ? endingsOf(name) : [])].find((ending) => extras.has(ending));
      if (key) return builtWith(extras.get(key), true);
      const isQuantized = blocks.length ? blocks.some((block) => name.startsWith(block)) : kind !== 'head';
      const readsExperts = kind === 'experts' && !since('0.24');
      const parts = readsExperts ? [...extras.keys()].filter((one) => one.startsWith(name)) : pieceNames(layer);
      const asked = parts.some(extraFor) ? parts : [name];
      return agreed(asked.map((part) => builtWith(extraFor(part), isQuantized)));
    }
    return {
      build,
      list: { field: 'extra_config', matching: 'full names or patterns', member: { bits: 16 } },
      entryFor: ({ name }) => name,
    };
  },
};

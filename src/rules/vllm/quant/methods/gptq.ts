// GPTQ and AWQ. Without a list, both work one out from the headers.
import { asStrings, type JsonObject } from '../../../../formats/json/json.js';
import { candidatesIn, literalSource, pythonPattern } from '../../../../formats/patterns.js';
import { moduleName, parameterName } from '../../../../tensors/parameters.js';
import { textFinder } from '../../../../tensors/quant/entries.js';
import { entriesOf, lowerCase, widths } from '../../../../tensors/quant/methods/settings.js';
import { quoted } from '../../../../util/words.js';
import { isListed, lacking, type Method, type Refusal, type Situation, type Storage, unlessListed } from './method.js';

export const PACKED_INTEGERS = ['qweight', 'scales'];
const MARLIN_GROUPS: readonly unknown[] = [-1, 32, 64, 128];
const AGAIN = 'quantize again with';

/** The owners of the packed tensors or of the others, less single experts, whose names are in no layer's name. */
function storedModules({ tensors, isSafetensors }: Situation, arePacked: boolean): string[] {
  const series = isSafetensors ? tensors.series.filter(({ template }) => !template.includes('.experts.*.')) : [];
  const parameters = series.flatMap((one) => one.parameters);
  const packed = new Set(parameters.filter(({ scheme }) => scheme).map(moduleName));
  if (arePacked) return [...packed];
  return parameters.map((one) => parameterName(one).replace(/\.[^.]*$/, '')).filter((name) => !packed.has(name));
}

function* unsupportedWidths({ bits, sym, group_size: size }: JsonObject): Iterable<Refusal> {
  if (typeof bits === 'number' && bits !== 4 && bits !== 8) {
    const since = bits === 2 || bits === 3 ? '0.22' : undefined;
    yield { key: ['bits'], since, message: `GPTQ has ${bits} bits`, help: `${AGAIN} 4 or 8 bits` };
  }
  if (sym === false) yield { key: ['sym'], since: '0.22', message: 'GPTQ is asymmetric', help: `${AGAIN} sym=True` };
  if (typeof size === 'number' && !MARLIN_GROUPS.includes(size)) {
    const help = `${AGAIN} a group size of 32, 64, 128 or -1`;
    yield { key: ['group_size'], since: '0.22', message: `GPTQ has groups of ${size}`, help };
  }
}

export const gptq: Method = {
  changes: ['0.22', '0.32'],
  *refusals(declared) {
    const { settings } = declared;
    yield* lacking(declared, ['bits'], ['group_size'], ['desc_act']);
    for (const refusal of lacking(declared, ['sym'])) yield { ...refusal, since: '0.22' };
    yield* unsupportedWidths(settings);
    const isOrdered = ({ desc_act, group_size }: JsonObject): boolean => desc_act === true && group_size !== -1;
    const [rule] =
      entriesOf(settings.dynamic).find(([name, own]) => !name.startsWith('-:') && isOrdered({ ...settings, ...own })) ??
      [];
    if (!isOrdered(settings) && rule === undefined) return;
    yield {
      key: isOrdered(settings) ? ['desc_act'] : ['dynamic', rule ?? ''],
      since: '0.30',
      message: 'GPTQ groups are in activation order (desc_act)',
      help: `${AGAIN} desc_act=False; changing only the config gives wrong weights`,
    };
  },
  reader(situation) {
    const { declared, model, tensors, isSafetensors, compiled, since } = situation;
    const { settings } = declared;
    const storageWith = (override: JsonObject): Storage => ({
      schemes: ['gptq'],
      members: PACKED_INTEGERS,
      ...widths(settings),
      ...widths(override),
    });
    const usual = storageWith({});
    const rules = entriesOf(settings.dynamic).map(([name, override]) => {
      const [refusal] = since('0.22') ? unsupportedWidths(override) : [];
      const storage = { ...storageWith(override), refusal: refusal && { ...refusal, key: ['dynamic', name] } };
      const matches = compiled(name.replace(/^[-+]:/, ''), pythonPattern);
      return { matches, built: name.startsWith('-:') ? ('plain' as const) : storage };
    });
    const rulesFor = candidatesIn(rules, ({ matches }) => matches.sources);
    const written = asStrings([settings.modules_in_block_to_quantize].flat(2));
    const { partOf } = textFinder((written.length ? written : storedModules(situation, true)).flatMap(model.entry));
    const isEmpty = !written.length && !(isSafetensors && tensors.series.some(({ forms }) => forms.length));
    return {
      build(layer) {
        if (layer.kind === 'head' && settings.lm_head !== true) return 'plain';
        const isQuantized = layer.kind === 'experts' || (isEmpty ? since('0.32') : isListed(layer, partOf));
        if (isQuantized !== true) return isQuantized || 'plain';
        return rulesFor(layer.name).find(({ matches }) => matches(layer.name))?.built ?? usual;
      },
      list: { field: 'dynamic', matching: 'patterns for whole fused layers', member: {} },
      entryFor: ({ name }) => `-:${literalSource(name)}$`,
    };
  },
};

export const awq: Method = {
  changes: ['0.24'],
  *refusals(declared) {
    const { settings } = declared;
    yield* lacking(declared, ['bits', 'w_bit'], ['group_size', 'q_group_size'], ['zero_point']);
    const { bits = 4 } = widths(settings);
    if (bits !== 4) yield { key: ['bits'], message: `AWQ has ${bits} bits`, help: `${AGAIN} 4 bits` };
    if (/^(gemv|marlin)/.test(lowerCase(settings.version, ''))) {
      const message = `AWQ is packed as ${quoted(settings.version)}`;
      yield { key: ['version'], message, help: `${AGAIN} version="GEMM"` };
    }
  },
  reader(situation) {
    const { declared, model, since } = situation;
    const { settings } = declared;
    if (lowerCase(settings.version, 'gemm') !== 'gemm') return undefined;
    const written = asStrings(settings.modules_to_not_convert);
    const { partOf } = textFinder((written.length ? written : storedModules(situation, false)).flatMap(model.entry));
    const storage = { schemes: ['awq'], members: PACKED_INTEGERS, ...widths(settings) };
    return {
      build: (layer) =>
        layer.kind === 'head' && settings.lm_head !== true
          ? 'plain'
          : unlessListed(isListed(layer, partOf, since('0.24') ? partOf : undefined), storage),
      list: { field: 'modules_to_not_convert', matching: 'parts of names' },
    };
  },
};

import { type Config, DEPTH_FIELDS, fieldIn, textSection } from '../../formats/config.js';
import { decideEach } from '../../formats/patterns.js';
import type { Parameter, Series, Tensors } from '../model.js';
import { isMtpName, moduleName, outermost, plainTensor } from '../parameters.js';
import { isTowerName } from '../roles.js';
import type { Exclusions } from './types.js';

/** A module that is stored in float although the same one in other layers or experts is packed. */
interface FloatModule {
  readonly parameter: Parameter;
  readonly like: Parameter;
  /** Set where the names cannot tell it from a packed module whose one companion is missing. */
  readonly missingCompanion?: string;
}

/** The plain parameters of a series, less those that the config leaves unchecked. */
export const plainOf = ({ parameters }: Series): Parameter[] =>
  parameters.filter((parameter) => plainTensor(parameter) && parameter.recipe?.schemes.length !== 0);

export function floatModules({ series, quantization }: Tensors): FloatModule[] {
  const floats = series.flatMap((oneSeries) => {
    const like = oneSeries.forms[0]?.[0];
    return like ? plainOf(oneSeries).map((parameter) => ({ parameter, like })) : [];
  });
  if (!floats.length) return [];
  // A part with nothing packed in it was left in float: a layer or, with no config to say so, its attention or MLP.
  const partOf = ({ block, series: { key } }: Parameter): string =>
    outermost(block).prefix + (quantization || block.stack?.parent.stack ? '' : key.split('.').slice(0, -2).join('.'));
  const packedParts = new Set(series.flatMap(({ forms }) => forms.flat()).map(partOf));
  return floats.map(({ parameter, like }) => {
    const members = Object.keys(like.members);
    const companions = members.filter((member) => member !== 'weight' && member !== '');
    const isOneApart = members.length === 2 && companions.length === 1;
    const mayBePacked = isOneApart && !plainTensor(parameter)?.layout && packedParts.has(partOf(parameter));
    return { parameter, like, missingCompanion: mayBePacked ? companions[0] : undefined };
  });
}

/** Leaves out the modules that the config excludes, and those that a failed pattern may exclude. */
export function notExcluded<Item extends { readonly parameter: Parameter }>(
  items: readonly Item[],
  exclusions?: Exclusions,
): { remaining: readonly Item[]; undecided?: string } {
  if (!exclusions) return { remaining: items };
  const { answers, undecided } = decideEach(items, ({ parameter }) => exclusions.covers(moduleName(parameter)));
  return { remaining: items.filter((item) => answers.get(item) === false), undecided };
}

/** Tells the modules of multi-token-prediction layers, which transformers does not load. */
export function draftTest(config?: Config): (parameter: Parameter) => boolean {
  const depth = (config && fieldIn(textSection(config), DEPTH_FIELDS)?.value) ?? Infinity;
  return ({ block, series }) =>
    isMtpName(series.template) || (outermost(block).number >= depth && !isTowerName(series.template));
}

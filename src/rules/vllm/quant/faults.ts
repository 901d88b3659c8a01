// Where the tensors of one layer are not what vLLM builds.
import type { Parameter } from '../../../tensors/model.js';
import { unmet } from '../../../tensors/quant/members.js';
import { SCHEMES } from '../../../tensors/quant/schemes.js';
import type { Recipe, Unpacked } from '../../../tensors/quant/types.js';
import { unique } from '../../../util/collections.js';
import { list } from '../../../util/words.js';
import { contradictionText } from '../../quant/packed-shapes.js';
import type { Declared } from './declared.js';
import { type Layer, type Model, waysStored } from './layers.js';
import type { Built, Refusal, Storage } from './methods/method.js';

export interface Fault {
  /** `plain` and `packed` say how the layer is stored, where vLLM builds the other kind. */
  readonly kind: 'unlike' | 'split' | 'plain' | 'packed' | 'format' | 'refused';
  readonly detail?: string;
  readonly refusal?: Refusal;
}

const payloadOf = ({ scheme, members }: Parameter) => members[String(scheme?.required[0] ?? 'weight')];

const widthsText = ({ bits, groupSize }: Recipe): string =>
  [bits && `${bits} bits`, groupSize && groupSize > 0 && `groups of ${groupSize}`].filter(Boolean).join(' in ');

/** Such as "GPTQ with 4 bits in groups of 128". */
export function storageText(parameter: Parameter): string {
  const { scheme, recipe } = parameter;
  if (!scheme) return 'plain';
  const details = (recipe && widthsText(recipe)) || payloadOf(parameter)?.layout?.dtype;
  return details ? `${scheme.label} (${details})` : scheme.label;
}

/** The headers as vLLM reads them. */
export const unpackAs = ({ members }: Parameter, storage: Storage): Unpacked =>
  SCHEMES.find(({ id }) => id === storage.schemes[0])?.packing?.((member) => members[member]?.layout, storage) ?? {};

/** Names of scales that some classes translate in their own code. */
const hasOwnNames = ({ scheme, members }: Parameter): boolean =>
  Boolean(scheme?.isFused) || 'scale' in members || 'qscale_weight' in members;

function formatFault(parameter: Parameter, storage: Storage, model: Model, declared: Declared): string | undefined {
  const { scheme, members, recipe } = parameter;
  // A module that lacks one of its own tensors has another finding.
  if (!scheme || hasOwnNames(parameter) || unmet(scheme, Object.keys(members)).length) return undefined;
  // Mistral's class renames the scales.
  const loaded = Object.entries(members).map(
    ([member, { name }]) => /\.((weight|input)_scale)$/.exec(model.tensorName(name) ?? '')?.[1] ?? member,
  );
  if (!storage.members.every((member) => loaded.includes(member)))
    return `it expects ${list(storage.members)}, and gets ${list(loaded, 4)}`;
  const strays = storage.strays?.filter((member) => loaded.includes(member)) ?? [];
  if (strays.length) return `under these settings it has no place for ${list(strays)}`;
  const [rows = 1, columns] = members.weight_scale?.layout?.shape ?? [];
  if (storage.isPerTensor && rows > 1 && columns) return 'it expects one scale for the whole weight';
  const { contradiction } = unpackAs(parameter, storage);
  if (payloadOf(parameter)?.layout) return contradiction && `as it reads them, ${contradictionText(contradiction)}`;
  // Without headers, an override that names the module says how it is stored.
  const differs = (key: 'bits' | 'groupSize') => recipe?.[key] && storage[key] && recipe[key] !== storage[key];
  if (!recipe || recipe === declared.recipe || !(differs('bits') || differs('groupSize'))) return undefined;
  return `it expects ${widthsText(storage)}, and the override for ${widthsText(recipe)} does not reach its layer`;
}

export function faultOf(layer: Layer, built: Built, model: Model, declared: Declared): Fault | undefined {
  const ways = waysStored(layer);
  const packed = ways.filter(({ scheme }) => scheme);
  const dtypes = unique(packed.flatMap((way) => payloadOf(way)?.layout?.dtype ?? []));
  if ((packed.length && packed.length < ways.length) || dtypes.length > 1) return { kind: 'unlike' };
  if (!built) return undefined;
  if (built === 'plain') return packed.length ? { kind: 'packed' } : undefined;
  const isUnlike = unique(ways.map(storageText)).length > 1;
  if (built === 'split') return { kind: isUnlike ? 'unlike' : 'split' };
  if (!packed.length) return { kind: 'plain' };
  if (built.refusal && !isUnlike) return { kind: 'refused', detail: built.refusal.message, refusal: built.refusal };
  const [detail] = ways.flatMap((way) => formatFault(way, built, model, declared) ?? []);
  if (!detail) return undefined;
  return isUnlike ? { kind: 'unlike' } : { kind: 'format', detail };
}

import { getOrInsert, groupBy } from '../../util/collections.js';
import type { Parameter } from '../model.js';
import { plainTensor } from '../parameters.js';
import { SCHEMES } from './schemes.js';
import type { Quantization, Scheme, Unpacked } from './types.js';

const memberSets = new Map<Scheme, ReadonlySet<string>>();

/** Every suffix that a scheme may use. */
export const membersOf = (scheme: Scheme): ReadonlySet<string> =>
  getOrInsert(
    memberSets,
    scheme,
    ({ required, conditional = {}, optional = [] }) =>
      new Set([...required.flat(), ...Object.keys(conditional), ...optional]),
  );

/** The required members, or lists of alternatives, that are not among those present. */
export const unmet = (scheme: Scheme, present: readonly string[]): (string | readonly string[])[] =>
  scheme.required.filter((member) => ![member].flat().some((name) => present.includes(name)));

// Only stacked expert weights take a suffix with no dot; "logit_scale" and "conv_blocks" are no companions.
const hasSuffix = (key: string, member: string, isFused = false): boolean =>
  isFused ? key.endsWith(`_proj${member}`) : key === member || key.endsWith(`.${member}`);

export const declaredSchemes = (declared?: Quantization): string[] => [
  ...(declared?.recipe.schemes ?? []),
  ...(declared?.otherSchemes ?? []),
];

/** The schemes that the config declares or the names suggest. The suffixes of all others are ordinary names. */
export function schemesInPlay(keys: ReadonlySet<string>, declared?: Quantization): Scheme[] {
  const ids = declaredSchemes(declared);
  // An unknown method may reuse a known name for something else.
  if (declared && !ids.length) return [];
  const byLeaf = groupBy(keys, leafOf);
  const endingIn = (member: string): string[] => byLeaf.get(leafOf(member)) ?? [];
  const fused = [...keys].filter((key) => key.includes('_proj'));
  return SCHEMES.filter(({ id, required, anchors = [], hint, isFused }) => {
    const isSeen = (member: string): boolean =>
      !member || (isFused ? fused : endingIn(member)).some((key) => hasSuffix(key, member, isFused));
    if (ids.includes(id) || anchors.some(isSeen)) return true;
    return (
      hint &&
      isSeen(hint) &&
      (isFused || endingIn(hint).some((key) => key.endsWith(`_proj.${hint}`)) || required.flat().every(isSeen))
    );
  });
}

const leafOf = (key: string): string => key.slice(key.lastIndexOf('.') + 1);

/** Splits `up_proj.qweight` into the parameter's key, `up_proj.weight`, and the member, `qweight`. */
export function memberSplitter(schemes: readonly Scheme[]): (key: string) => { key: string; member: string } {
  const suffixes = schemes
    .flatMap((scheme) => [...membersOf(scheme)].map((member) => ({ member, isFused: scheme.isFused })))
    .concat({ member: 'weight', isFused: false })
    .filter(({ member }) => member)
    .sort((a, b) => b.member.length - a.member.length);
  return (key) => {
    const suffix = suffixes.find(({ member, isFused }) => hasSuffix(key, member, isFused));
    if (!suffix) return { key, member: '' };
    return { key: key.slice(0, -suffix.member.length) + (suffix.isFused ? '' : 'weight'), member: suffix.member };
  };
}

/** Whether the header shows 16- or 32-bit floats under the plain name. */
export const hasFloatPayload = ({ members }: Parameter): boolean =>
  /^(B?F16|F32)$/.test((members.weight ?? members[''])?.layout?.dtype ?? '');

/** What the headers say of a parameter. A plain one is stored in its own shape. */
export function unpack(parameter: Parameter): Unpacked {
  const { scheme, members, recipe = { schemes: [] } } = parameter;
  if (!scheme) return { shape: plainTensor(parameter)?.layout?.shape };
  return scheme.packing?.((member) => members[member]?.layout, recipe) ?? {};
}

function isStoredAlike(a: Parameter, b: Parameter): boolean {
  if (a.scheme !== b.scheme || a.recipe !== b.recipe) return false;
  for (const member in a.members) if (a.members[member]?.layout !== b.members[member]?.layout) return false;
  for (const member in b.members) if (!(member in a.members)) return false;
  return true;
}

/** Parameters by what they unpack to. Experts are many and nearly always alike, so a run of them is unpacked once. */
export function unpackAll(
  parameters: readonly Parameter[],
): { actual: Unpacked; parameters: [Parameter, ...Parameter[]] }[] {
  let [last, key]: [Parameter?, string?] = [];
  const groups = groupBy(parameters, (parameter) => {
    if (!last || !isStoredAlike(last, parameter)) {
      last = parameter;
      key = JSON.stringify([parameter.scheme?.id, plainTensor(parameter)?.layout?.dtype, unpack(parameter)]);
    }
    return key;
  });
  return [...groups.values()].map((alike) => ({ actual: unpack(alike[0]), parameters: alike }));
}

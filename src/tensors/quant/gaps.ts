import { groupBy, unique } from '../../util/collections.js';
import type { Form, Parameter, Tensor, Tensors } from '../model.js';
import { outermost } from '../parameters.js';
import { membersOf, unmet } from './members.js';
import { SCHEMES } from './schemes.js';
import type { Scheme } from './types.js';

/** Modules that lack the same members for the same reason. */
export interface Gap {
  readonly parameters: readonly Parameter[];
  readonly scheme: Scheme;
  readonly missing: readonly string[];
  readonly because: 'scheme' | 'config' | 'partner' | 'siblings';
  /** No module has these members, and the rest may be all that another scheme needs. */
  readonly mayBeWhole?: boolean;
}

/** The conditional members that a module should have but lacks, each as a list of its spellings. */
function calledFor({ members, recipe, series }: Parameter, scheme: Scheme): string[][] {
  const stated = recipe?.schemes.includes(scheme.id) ? recipe.conditions : undefined;
  return [...groupBy(Object.entries(scheme.conditional ?? {}), ([, condition]) => condition)].flatMap(
    ([condition, entries]) => {
      const names = entries.map(([member]) => member);
      const lacking = names.filter((member) => !members[member]);
      const hasSome = lacking.length < names.length;
      // The members of one condition go together, but for the input scale, which has several names.
      if (condition === 'staticInput')
        return stated?.staticInput && !hasSome && !/embed/.test(series.key) ? [names] : [];
      return stated?.[condition] || (hasSome && condition !== 'unstated') ? lacking.map((member) => [member]) : [];
    },
  );
}

/** What a rare form lacks of the usual one, where the config leaves that open. */
function missingAgainst(form: Form, usual: Form): string[] {
  const [{ members, scheme, recipe }] = form;
  const [example] = usual;
  const isAlike = ([member, { layout }]: [string, Tensor]): boolean =>
    member in example.members &&
    (member !== scheme?.required[0] || layout?.dtype === example.members[member]?.layout?.dtype);
  if (form === usual || recipe !== example.recipe || !Object.entries(members).every(isAlike)) return [];
  const missing = Object.keys(example.members).filter((member) => {
    const condition = example.scheme?.conditional?.[member];
    const isRuledOut = condition !== undefined && recipe?.conditions?.[condition] === false;
    return !members[member] && !isRuledOut && !example.scheme?.optional?.includes(member);
  });
  // Mixed precision also makes one form a subset of another; it is seldom one member of one module.
  if (scheme !== example.scheme) return form.length === 1 && usual.length > 1 && missing.length === 1 ? missing : [];
  return form.length * 3 <= usual.length ? missing : [];
}

function gapOf(form: Form, usual: Form, seen: ReadonlySet<string>): Gap | undefined {
  const [first] = form;
  const scheme = first.scheme as Scheme;
  const spelled = (names: string[]): string => names.find((name) => seen.has(name)) ?? (names[0] as string);
  const required = unmet(scheme, Object.keys(first.members)).map((member) => spelled([member].flat()));
  const configured = calledFor(first, scheme).map(spelled);
  const missing = unique([...required, ...configured, ...missingAgainst(form, usual)]);
  if (!missing.length) return undefined;
  if (required.length) {
    const present = Object.keys(first.members);
    const fitsAnother =
      present.length < 2 ||
      SCHEMES.some((other) => !unmet(other, present).length && present.every((member) => membersOf(other).has(member)));
    const mayBeWhole = fitsAnother && !missing.some((member) => seen.has(member));
    return { parameters: form, scheme, missing, because: 'scheme', mayBeWhole };
  }
  if (configured.length) return { parameters: form, scheme, missing, because: first.recipe ? 'config' : 'partner' };
  return { parameters: form, scheme: usual[0].scheme ?? scheme, missing, because: 'siblings' };
}

/** Whether the names also fit a module of another precision, or one with only its inputs quantized. */
function mayBeChoice({ because, parameters: [first] }: Gap): boolean {
  if (because === 'siblings') return true;
  const { members = {}, recipe } = first ?? {};
  return !recipe && !members.weight?.layout && String(Object.keys(members).sort()) === 'input_scale,weight';
}

/** Quantized modules that lack a member. */
export function incompleteGroups({ series, quantization }: Tensors): Gap[] {
  const seen = new Set(series.flatMap(({ forms }) => forms).flatMap(([{ members }]) => Object.keys(members)));
  const gaps = series.flatMap(({ forms }) => forms.flatMap((form) => gapOf(form, forms[0] ?? form, seen) ?? []));
  if (quantization && !quantization.overrideFor) return gaps;
  // Where layers may differ, several modules that differ in the same way in the same layers are a choice of precision.
  const layersOf = ({ parameters }: Gap): string[] => unique(parameters.map(({ block }) => outermost(block).prefix));
  const alike = groupBy(gaps, (gap) => mayBeChoice(gap) && `${gap.missing} ${layersOf(gap).sort()}`);
  return [...alike].flatMap(([key, group]) => (key && group.length > 1 ? [] : group));
}

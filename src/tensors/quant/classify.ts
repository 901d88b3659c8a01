import { decideEach } from '../../formats/patterns.js';
import { getOrInsert, groupBy, type Mutable, maxBy } from '../../util/collections.js';
import type { Form, Parameter, Series } from '../model.js';
import { moduleName } from '../parameters.js';
import { declaredSchemes, hasFloatPayload, membersOf, unmet } from './members.js';
import type { Quantization, Recipe, Scheme } from './types.js';

const isPlainMember = (member: string): boolean => member === 'weight' || member === '';

const PACKED_DTYPE = /^(F8_|I8|U8|U32)/;

const isProjection = ({ series }: Parameter): boolean => /_proj(\.weight)?$/.test(series.key);

/** Whether the header shows a matrix of packed or 8-bit values under a plain name. */
function hasPackedDtype({ members }: Parameter): boolean {
  const layout = (members.weight ?? members[''])?.layout;
  return layout !== undefined && layout.shape.length > 1 && PACKED_DTYPE.test(layout.dtype);
}

/** Parameters with equal signatures have the same members. The order is that of the sorted columns. */
function signatureOf(parameter: Parameter): string {
  let signature = hasPackedDtype(parameter) ? '!' : '';
  for (const member in parameter.members) signature += `${member} `;
  return signature;
}

/** Gives each quantized parameter its scheme and recipe. Returns the declaration, with what it left undecided. */
export function classify(
  allSeries: readonly Series[],
  schemes: readonly Scheme[],
  declared?: Quantization,
): Quantization | undefined {
  if (!schemes.length) return declared;
  const quantization = declared && assignRecipes(allSeries, declared);
  const ids = declaredSchemes(declared);
  for (const series of allSeries) {
    const forms = [...groupBy(series.parameters, signatureOf).values()]
      .flatMap((same) => [...groupBy(same, ({ recipe }) => recipe).values()])
      .sort((a, b) => b.length - a.length || (signatureOf(a[0]) < signatureOf(b[0]) ? -1 : 1));
    const isQuantized = ([first]: Form, besideQuantized: boolean): boolean =>
      first.recipe?.schemes.length !== 0 &&
      schemes.some((scheme) => suggests(first, scheme, besideQuantized, ids.includes(scheme.id)));
    if (!forms.some((form) => isQuantized(form, false))) continue;
    const quantized = forms.filter((form) => isQuantized(form, true));
    for (const form of quantized) {
      const scheme = bestScheme(form[0], schemes, quantized[0]?.[0].scheme);
      for (const parameter of form) (parameter as Mutable<Parameter>).scheme = scheme;
    }
    (series as Mutable<Series>).forms = quantized;
  }
  return quantization;
}

function assignRecipes(allSeries: readonly Series[], declared: Quantization): Quantization {
  const parameters: Mutable<Parameter>[] = allSeries.flatMap((series) => series.parameters);
  const { recipe, overrideFor } = declared;
  const assign = (recipeOf: (parameter: Parameter) => Recipe): void => {
    for (const parameter of parameters) parameter.recipe = recipeOf(parameter);
  };
  if (!overrideFor) {
    assign(() => recipe);
    return declared;
  }
  // Configs repeat one override for thousands of modules, which are checked as one only if they share the object.
  const byText = new Map([[JSON.stringify(recipe), recipe]]);
  const byObject = new Map<Recipe, Recipe>();
  const shared = (override: Recipe): Recipe => getOrInsert(byText, JSON.stringify(override), () => override);
  const { answers, undecided } = decideEach(parameters, (parameter) => overrideFor(moduleName(parameter)) ?? recipe);
  const unknown = { schemes: declaredSchemes(declared) };
  assign((parameter) => getOrInsert(byObject, answers.get(parameter) ?? unknown, shared));
  return { ...declared, undecided };
}

/** Whether a parameter is quantized, as far as one scheme can tell. A lone `scales` or `scale` is often innocent. */
function suggests(parameter: Parameter, scheme: Scheme, besideQuantized: boolean, isDeclared: boolean): boolean {
  const present = Object.keys(parameter.members);
  const known = present.filter((member) => membersOf(scheme).has(member));
  if (known.some((member) => scheme.anchors?.includes(member))) return true;
  if (known.length < present.length && present.some(isPlainMember)) return false;
  if (known.every(isPlainMember)) {
    // A bare tensor of bytes may be a mask or a table.
    const isWeight = known[0] === 'weight' || (known[0] === '' && isProjection(parameter));
    return isWeight && (isDeclared || besideQuantized) && hasPackedDtype(parameter);
  }
  const isRequired = known.some((member) => !isPlainMember(member) && scheme.required.flat().includes(member));
  // A float weight may have scales for its activations, or a parameter that happens to be called "scale".
  if (hasFloatPayload(parameter) && (!isRequired || !isDeclared || known.includes('scale'))) return false;
  if (besideQuantized) return true;
  if (known.length > 1) return isDeclared || isRequired;
  return (isDeclared && known[0] === scheme.required[0]) || (isRequired && isProjection(parameter));
}

/** The scheme that explains most members; then the declared one; then the one that lacks fewest; then the usual one. */
function bestScheme(parameter: Parameter, schemes: readonly Scheme[], usual?: Scheme) {
  const present = Object.keys(parameter.members);
  const isTelling = (member: string): boolean => schemes.some(({ anchors }) => anchors?.includes(member));
  return maxBy(schemes, (scheme) => {
    const foreign = present.filter((member) => !membersOf(scheme).has(member));
    const isDeclared = parameter.recipe?.schemes.includes(scheme.id) ?? false;
    // A stray companion does not outweigh the config, so long as the payload and the rest are the declared ones.
    const isExcused = isDeclared && !unmet(scheme, present).length;
    const strays = foreign.length + foreign.filter(isTelling).length;
    const fit = -(isExcused ? 100 : 1e6) * strays - 10 * unmet(scheme, present).length;
    return fit + 1e4 * Number(isDeclared) + Number(scheme === usual);
  });
}

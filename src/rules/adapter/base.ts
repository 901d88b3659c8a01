import { memberOf } from '../../data/entry.js';
import { type BaseClasses, baseClasses } from '../../expect/base-class.js';
import { shapeOf } from '../../expect/expectation.js';
import { adapterFact, foundBaseFact, removedBaseFact, unreadBase } from '../../facts/adapter.js';
import { placeText } from '../../facts/base-model.js';
import type { Config } from '../../facts/checkpoint.js';
import type { Fact } from '../../facts/context.js';
import { type Unread, unreadHeaders } from '../../facts/unread.js';
import { hasOwnClass } from '../../formats/adapter.js';
import { architectureOf, expertCount, textSection } from '../../formats/config.js';
import type { Tensors } from '../../tensors/model.js';
import { parameterName, plainTensor } from '../../tensors/parameters.js';
import { unpack } from '../../tensors/quant/members.js';
import { hasTokenRows } from '../../tensors/roles.js';

type Shape = readonly (number | undefined)[];

/** The base model as an adapter meets it. */
export interface Base {
  readonly folder: string;
  /** The weight of each module, with its shape where that is known. */
  readonly weights: ReadonlyMap<string, Shape | undefined>;
  /** Its modules are stored under the names that they have once loaded. */
  readonly isPlain: boolean;
  /** Its names were read, or are those of a language model. The catalogue may miss a module of an irregular stack. */
  readonly isSure: boolean;
}

const FLOATS = /^B?F(16|32|64)$/;

const isLanguageModel = (className = ''): boolean => /ForCausalLM$|LMHeadModel$/.test(className);

/** The loader renames the towers of a multimodal model, fuses experts, and converts what the catalogue lists. */
function isPlain(config: Config, classes?: BaseClasses): boolean {
  const isComposite = Object.keys(config.value).some((name) =>
    /^(text|llm|language|vision|audio)_config$|^auto_map$/.test(name),
  );
  if (isComposite || expertCount(textSection(config))) return false;
  if (!classes) return isLanguageModel(architectureOf(config));
  const { model, saved, built = saved } = classes;
  return (
    !model.entry.sections &&
    [saved, built].every(
      ({ className, unknown }) => !unknown.size && !memberOf(model.entry.classes, className)?.convert,
    )
  );
}

export const withoutFirst = (name: string): string => name.slice(name.indexOf('.') + 1);

type Weight = readonly [module: string, shape: Shape | undefined];

const moduleOf = (name: string): string | undefined => /^(.*)\.weight$/s.exec(name)?.[1];

const storedWeights = (tensors?: Tensors): Weight[] =>
  (tensors?.series ?? []).flatMap(({ parameters }) =>
    parameters.flatMap((parameter) => {
      const module = moduleOf(parameterName(parameter));
      // Under a scheme that is not known, a weight may be packed.
      const isKnown = parameter.scheme || FLOATS.test(plainTensor(parameter)?.layout?.dtype ?? '');
      return module ? [[module, isKnown ? unpack(parameter).shape : undefined] as const] : [];
    }),
  );

/** What the config gives, which is all there is behind pointers or in a cache without the weights. */
const expectedWeights = (classes?: BaseClasses): Weight[] =>
  [classes?.saved, classes?.built].flatMap((expectation) =>
    [...(expectation?.expectedTensors.values() ?? [])].flatMap((tensor) => {
      const module = moduleOf(tensor.name);
      // The caller chooses how many labels a head has.
      const isFixed = module && (tensor.loop || hasTokenRows(module));
      return module ? [[module, isFixed ? shapeOf(tensor)?.map(({ value }) => value) : undefined] as const] : [];
    }),
  );

/** The loader adds or strips the first part of a name, so each module is also listed without it. The last shape wins. */
function weightsOf(entries: readonly Weight[]): Base['weights'] {
  const weights = new Map<string, Shape | undefined>();
  for (const [name, shape] of [...entries.map(([name, shape]): Weight => [withoutFirst(name), shape]), ...entries])
    weights.set(name, shape ?? weights.get(name));
  return weights;
}

export const storedName = ({ weights }: Base, module: string): string | undefined =>
  [module, withoutFirst(module)].find((name) => weights.has(name));

/** Absent where the change removed it, which is a finding of its own. */
export const knownBase: Fact<Base | Unread | Unread<Base> | undefined> = async ({ ask }) => {
  const { config, weights } = (await ask(adapterFact)) ?? {};
  if (!config || (await ask(removedBaseFact))) return undefined;
  const what = 'the adapter against its base model';
  const found = await ask(foundBaseFact);
  if (!found) return { what, ...unreadBase(config) };
  const model = found.context.facts;
  const classes = await ask(baseClasses);
  if (!model.config || !(model.tensors || classes)) return { what, unread: 'its tensors are not known' };
  const known = {
    folder: placeText(found),
    weights: weightsOf([...expectedWeights(classes), ...storedWeights(model.tensors)]),
    isSure: Boolean(model.tensors) || isLanguageModel(classes?.saved.className),
    isPlain: !hasOwnClass(config) && isPlain(model.config, classes),
  };
  const rest = (!classes && unreadHeaders(model)) || (weights && unreadHeaders(weights));
  return rest ? { ...rest, known } : known;
};

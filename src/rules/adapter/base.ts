import type { Catalogue } from '../../data/catalogue.js';
import { memberOf } from '../../data/entry.js';
import { catalogueOf } from '../../expect/model-class.js';
import { adapterFact, foundBaseFact, removedBaseFact, unreadBase } from '../../facts/adapter.js';
import { placeText } from '../../facts/base-model.js';
import type { Config } from '../../facts/checkpoint.js';
import type { Fact } from '../../facts/context.js';
import { type Unread, unreadHeaders } from '../../facts/unread.js';
import { architectureOf, expertCount, textSection, typeOf } from '../../formats/config.js';
import type { Tensors } from '../../tensors/model.js';
import { parameterName, plainTensor } from '../../tensors/parameters.js';
import { unpack } from '../../tensors/quant/members.js';

type Shape = readonly (number | undefined)[];

/** The base model as an adapter meets it. */
export interface Base {
  readonly folder: string;
  /** The weight of each module, with its shape where that is known. */
  readonly weights: ReadonlyMap<string, Shape | undefined>;
  /** Its modules are stored under the names that they have once loaded. */
  readonly isPlain: boolean;
}

const FLOATS = /^B?F(16|32|64)$/;

/** The loader renames the towers of a multimodal model, fuses experts, and converts what the catalogue lists. */
const isPlain = (config: Config, catalogue: Catalogue): boolean =>
  !memberOf(catalogue.entry(typeOf(config))?.classes, architectureOf(config) ?? '')?.convert &&
  /ForCausalLM$|LMHeadModel$/.test(architectureOf(config) ?? '') &&
  !Object.keys(config.value).some((name) => /^(text|llm|language|vision|audio)_config$|^auto_map$/.test(name)) &&
  !expertCount(textSection(config));

export const withoutFirst = (name: string): string => name.slice(name.indexOf('.') + 1);

/** The loader adds or strips the first part of a name, so each module is also listed without it. */
function weightsOf({ series }: Tensors): Base['weights'] {
  const entries = series.flatMap(({ parameters }) =>
    parameters.flatMap((parameter) => {
      const [, module] = /^(.*)\.weight$/s.exec(parameterName(parameter)) ?? [];
      // Under a scheme that is not known, a weight may be packed.
      const isKnown = parameter.scheme || FLOATS.test(plainTensor(parameter)?.layout?.dtype ?? '');
      return module ? [[module, isKnown ? unpack(parameter).shape : undefined] as const] : [];
    }),
  );
  return new Map([...entries.map(([name, shape]) => [withoutFirst(name), shape] as const), ...entries]);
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
  if (!model.tensors || !model.config) return { what, unread: 'its tensors are not known' };
  const known = {
    folder: placeText(found),
    weights: weightsOf(model.tensors),
    isPlain: isPlain(model.config, await ask(catalogueOf)),
  };
  const rest = unreadHeaders(model) ?? (weights && unreadHeaders(weights));
  return rest ? { ...rest, known } : known;
};

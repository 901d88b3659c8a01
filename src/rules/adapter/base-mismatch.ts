import type { Catalogue } from '../../data/catalogue.js';
import { memberOf } from '../../data/entry.js';
import { type Outcome, oncePerFolder } from '../../engine/check.js';
import { type Problem, valueAt } from '../../engine/problem.js';
import {
  type AdaptedModule,
  type AdapterContents,
  chooser,
  contentsOf,
  factorsOf,
  tensorsOf,
} from '../../expect/adapter-modules.js';
import { catalogueOf } from '../../expect/model-class.js';
import { type Adapter, adapterFact, baseModelFact, lostBaseFact } from '../../facts/adapter.js';
import type { Config } from '../../facts/checkpoint.js';
import { roleOf } from '../../facts/roles.js';
import { unreadHeaders } from '../../facts/unread.js';
import type { AdapterConfig } from '../../formats/adapter.js';
import { architectureOf, expertCount, textSection, typeOf } from '../../formats/config.js';
import type { Tensors } from '../../tensors/model.js';
import { parameterName, plainTensor, templateOf } from '../../tensors/parameters.js';
import { unpack } from '../../tensors/quant/members.js';
import { hasTokenRows } from '../../tensors/roles.js';
import { unique } from '../../util/collections.js';
import { pathsTo } from '../../util/dotted.js';
import { nameList } from '../../util/ranges.js';
import { agree, quoted, shapeText, shorten } from '../../util/words.js';
import { legacyCheck } from '../legacy.js';
import { modulesText } from './lora.js';
import { baseMismatch } from './rules.js';

type Shape = readonly (number | undefined)[];

/** The base model as an adapter meets it. */
interface Base {
  readonly folder: string;
  /** The weight of each module, with its shape where that is known. */
  readonly weights: ReadonlyMap<string, Shape | undefined>;
  /** Its modules are stored under the names that they have once loaded. */
  readonly isPlain: boolean;
}

const HELP = 'set base_model_name_or_path to the model that the adapter was trained on';
const FLOATS = /^B?F(16|32|64)$/;

/** The loader renames the towers of a multimodal model, fuses experts, and converts what the catalogue lists. */
const isPlain = (config: Config, catalogue: Catalogue): boolean =>
  !memberOf(catalogue.entry(typeOf(config))?.classes, architectureOf(config) ?? '')?.convert &&
  /ForCausalLM$|LMHeadModel$/.test(architectureOf(config) ?? '') &&
  !Object.keys(config.value).some((name) => /^(text|llm|language|vision|audio)_config$|^auto_map$/.test(name)) &&
  !expertCount(textSection(config));

const withoutFirst = (name: string): string => name.slice(name.indexOf('.') + 1);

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

const storedName = ({ weights }: Base, module: string): string | undefined =>
  [module, withoutFirst(module)].find((name) => weights.has(name));

function* absentOutcomes(config: AdapterConfig, modules: readonly AdaptedModule[], base: Base): Iterable<Outcome> {
  // A head may be tied or new, a bare parameter is no module, and replicated layers are made on loading.
  const inLayers = modules.filter(({ name }) => /\.\d+\./.test(name) && !name.includes('.base_layer'));
  const absent = inLayers.filter(({ name }) => !storedName(base, name));
  if (!absent.length || config.value.layer_replication || config.targetParameters.length) return;
  const present = new Set(inLayers.filter(({ name }) => storedName(base, name)).map(({ name }) => templateOf(name)));
  const lost = base.isPlain ? absent : absent.filter(({ name }) => present.has(templateOf(name)));
  if (lost.length < absent.length)
    yield { unread: `adapter modules that ${base.folder} does not store by name: the loader may rename them` };
  if (!lost.length) return;
  yield {
    subject: 'modules',
    message: `the base model in ${base.folder} has no ${modulesText(lost)}, so peft drops what was trained for ${agree(lost.length, 'it', 'them')}`,
    help: HELP,
    at: valueAt(config, 'base_model_name_or_path'),
    tensors: tensorsOf(lost),
  };
}

/** The shapes that a module's tensors assume of the base's weight, as `[outputs, inputs]`. */
function assumedShapes(config: AdapterConfig, { modules, whole }: AdapterContents) {
  // QA-LoRA pools its inputs.
  const factored = (config.method === 'LORA' && !config.value.use_qalora ? modules : []).flatMap((module) => {
    const { a, b, isEmbedding } = factorsOf(module);
    const [ofA, ofB] = [a?.layout?.shape, b?.layout?.shape];
    if (ofA?.length !== 2 || ofB?.length !== 2) return [];
    const shape = [ofB[0] ?? 0, ofA[1] ?? 0];
    return { module: module.name, shape: isEmbedding ? shape.toReversed() : shape, tensors: tensorsOf([module]) };
  });
  const copied = [...whole].flatMap(([name, { name: tensor, layout }]) => {
    const module = name.replace(/(\.base_layer)?\.weight$/, '');
    return hasTokenRows(module) && layout?.bytes ? { module, shape: [...layout.shape], tensors: [tensor] } : [];
  });
  return [...factored, ...copied];
}

function* shapeProblems({ names }: Adapter, config: AdapterConfig, contents: AdapterContents, base: Base) {
  const mismatches = assumedShapes(config, contents).flatMap((assumed) => {
    const { module, shape } = assumed;
    const stored = base.weights.get(storedName(base, module) ?? '');
    const fits = (sizes: readonly number[]): boolean => sizes.every((size, i) => (stored?.[i] ?? size) === size);
    // GPT-2 stores its projections transposed, and peft finds that out by itself.
    const mayBeTransposed = config.value.fan_in_fan_out || /\.(c_\w+|q_attn)$/.test(module);
    if (stored?.length !== 2 || fits(shape) || (mayBeTransposed && fits(shape.toReversed()))) return [];
    return { ...assumed, stored, isResized: hasTokenRows(module) && shape[1] === stored[1] };
  });
  const wrong = mismatches.filter(({ isResized }) => !isResized);
  // AutoPeftModel resizes the base to a tokenizer that it finds with the adapter.
  const hasTokenizer = names.some((name) => roleOf(name) === 'tokenizerConfig');
  const shown = wrong.length || hasTokenizer ? wrong : mismatches;
  const [first] = shown;
  if (!first) return;
  const others = unique(shown.map(({ module }) => module)).slice(1);
  yield {
    subject: 'shapes',
    severity: wrong.length ? undefined : 'warning',
    message: `the adapter is for a ${shorten(first.module, 120)} of ${shapeText(first.shape)}, but in ${base.folder} it is [${first.stored.map((size) => size ?? '?').join(', ')}], so loading fails${wrong.length ? '' : ' unless the base is resized first'}${others.length ? `; likewise ${nameList(others, 2)}` : ''}`,
    help: wrong.length ? HELP : 'save the tokenizer with the adapter, so that AutoPeftModel resizes the base',
    at: valueAt(config, 'base_model_name_or_path'),
    tensors: shown.flatMap(({ tensors }) => tensors),
  } satisfies Problem;
}

/** All that can be said without the adapter's tensors. */
function* targetProblems(config: AdapterConfig, base: Base): Iterable<Problem> {
  const { targets, targetParameters } = config;
  if (!Array.isArray(targets) || !targets.length || targetParameters.length || !base.isPlain) return;
  const isTarget = chooser(targets.flatMap((name) => [name, withoutFirst(name)]));
  if ([...base.weights.keys(), 'lm_head'].some((name) => pathsTo(name).some(isTarget))) return;
  yield {
    subject: 'modules',
    message: `the base model in ${base.folder} has none of target_modules, so loading fails`,
    help: HELP,
    at: valueAt(config, 'target_modules'),
  };
}

export const baseMismatchCheck = legacyCheck({
  rule: baseMismatch,
  needs: [],
  asks: { adapter: adapterFact, baseModel: baseModelFact, lostBase: lostBaseFact, catalogue: catalogueOf },
  appliesTo: oncePerFolder,
  *check({ adapter, baseModel, lostBase, catalogue }) {
    const config = adapter?.config;
    if (!adapter || !config) return;
    if (lostBase) {
      yield {
        subject: 'base',
        message: `this change takes the base model out of ${lostBase}, so peft no longer finds ${quoted(config.base)} here`,
        help: 'restore the base model, or set base_model_name_or_path to where it is now',
        at: valueAt(config, 'base_model_name_or_path'),
      };
      return;
    }
    if (!baseModel?.tensors || !baseModel.config) {
      const why = baseModel ? 'its tensors are not known' : config.base ? 'it is no folder here' : 'none is named';
      yield { unread: `the adapter against its base model${config.base ? ` ${quoted(config.base)}` : ''}: ${why}` };
      return;
    }
    const { checkpoint, tensors } = baseModel;
    const base = {
      folder: checkpoint.folder,
      weights: weightsOf(tensors),
      isPlain: isPlain(baseModel.config, catalogue),
    };
    const stored = adapter.weights?.tensors;
    const unread = unreadHeaders(baseModel) ?? (adapter.weights && unreadHeaders(adapter.weights));
    if (unread) yield unread;
    if (!stored) return yield* targetProblems(config, base);
    const contents = contentsOf(stored, config.method);
    yield* absentOutcomes(config, contents.modules, base);
    yield* shapeProblems(adapter, config, contents, base);
  },
});

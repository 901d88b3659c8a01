// The model that vLLM builds, in the terms of the catalogue.
import type { Catalogue } from '../../data/catalogue.js';
import { memberOf } from '../../data/entry.js';
import { fieldsOf } from '../../data/fields.js';
import type { Extra } from '../../data/vllm.js';
import { type Config, mtpCount, typeOf } from '../../formats/config.js';
import type { Tensors } from '../../tensors/model.js';
import { isMtpName } from '../../tensors/parameters.js';
import { isTowerName, POOLER, SPARE } from '../../tensors/roles.js';
import { getOrInsert } from '../../util/collections.js';
import { pathsTo } from '../../util/dotted.js';
import { blockBeyond, modelName } from '../allowances.js';
import { blocksIn, type Expectation, expectationOf, maxBlocksFor } from '../expectation.js';
import type { Placement } from '../match.js';
import { classMeant, hasForeignCode, isNewerThanData, ownerOf } from '../model-class.js';
import type { Served } from './served.js';

/** The class of transformers that has the tensors of vLLM's. `built` keeps those of this folder, which releases share. */
export function expectationFor(
  served: Served,
  config: Config,
  tensors: Tensors,
  catalogue: Catalogue,
  built = new Map<string, Expectation>(),
) {
  const { architecture, vllmClass, isPooling } = served;
  const own = catalogue.entry(typeOf(config));
  const isOwn = own && classMeant(own, architecture);
  const entry = isOwn || vllmClass?.backend ? own : ownerOf(architecture, catalogue);
  if (!entry) return undefined;
  // Some base models are registered as generators.
  const isBase = memberOf(entry.auto, 'AutoModel') === architecture && architecture.endsWith('Model') && !isPooling;
  const className =
    isBase || !classMeant(entry, architecture)
      ? memberOf(entry.auto, 'AutoModelForCausalLM')
      : classMeant(entry, architecture);
  const expectation = getOrInsert(built, `${entry.type} ${className}`, () =>
    expectationOf(className ?? '', fieldsOf(entry, config.value, catalogue), maxBlocksFor(tensors)),
  );
  const isSure = Boolean(own) && !hasForeignCode(config) && !isNewerThanData(config);
  return expectation.expectedTensors.size ? { expectation, isOtherFamily: entry !== own, isSure } : undefined;
}

/** The kind of a tensor that the model does not have. Undefined for one that no experiment covers. */
export function extraOf(
  placement: Placement,
  expectation: Expectation,
  config: Config,
  tensors: Tensors,
): Extra | undefined {
  const [{ name }, built] = [placement.stored, modelName(placement)];
  const isModule = (path: string): boolean =>
    [path, expectation.prefix + path].some((module) => expectation.expectedTensors.has(`${module}.weight`));
  if (name.endsWith('rotary_emb.inv_freq')) return 'inv-freq';
  if (/\.[kv]_scale$/.test(name)) return tensors.quantization ? undefined : 'cache-scale';
  if ((SPARE.test(name) && !name.endsWith('._extra_state')) || POOLER.test(name)) return undefined;
  if (isMtpName(name)) return 'mtp';
  const beyond = blockBeyond(expectation, built);
  // A tower may be cut short, and then passes over the rest.
  if (beyond && isTowerName(name)) return undefined;
  if (beyond) return beyond.number < beyond.loop.length + (mtpCount(config)?.value ?? 0) ? 'nextn' : 'next-layer';
  const isInModule = pathsTo(built).slice(0, -1).some(isModule);
  const isInLayer = blocksIn(expectation, built).length > 0;
  // A quantizer gives modules tensors of its own.
  if (tensors.quantization && (isInModule || (isInLayer && !name.endsWith('.weight')))) return undefined;
  if (!isInModule) return isInLayer ? 'layer' : 'top';
  if (name.endsWith('.bias')) return isInLayer || name.endsWith('lm_head.bias') ? 'bias' : undefined;
  return isInLayer ? 'leaf' : undefined;
}

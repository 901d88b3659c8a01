import type { Config, SomeFacts } from '../facts/checkpoint.js';
import { fieldIn, isSavedBy5, mtpCount, textSection } from '../formats/config.js';
import type { Tensors } from '../tensors/model.js';
import { isMtpName, tensorsOf, withoutWeight } from '../tensors/parameters.js';
import { unpackAll } from '../tensors/quant/members.js';
import { FOR_TRAINING, isTowerName, POOLER, PROJECTOR, REWARD_HEAD, SPARE } from '../tensors/roles.js';
import { groupBy } from '../util/collections.js';
import { pathsTo } from '../util/dotted.js';
import { storedShape } from './conversions.js';
import { blocksIn, type Expectation, type ExpectedTensor, type Numbered } from './expectation.js';
import { type Match, type Placement, wrongAxesOf } from './match.js';
import type { Model } from './model-class.js';
import { isWrapped } from './wrappers.js';

// Where sound checkpoints differ from what the library builds.

export type Known = SomeFacts & { readonly config: Config; readonly tensors: Tensors };

/** A quantizer wrote it, and may have fused modules or given them parts of its own. */
const isConverted = (facts: Known): boolean =>
  facts.tensors.quantization !== undefined || facts.tensors.series.some(({ forms }) => forms.length);

/** The block that a name lies in, if that is past the blocks that the model has. */
export const blockBeyond = (expectation: Expectation, name: string): Numbered | undefined =>
  blocksIn(expectation, name).find(({ loop, number }) => number >= loop.length);

export const modelName = ({ destination }: Placement): string => destination.names[0] ?? '';

/** Stored tensors that the model does not load, minus harmless ones such as old buffers. */
function unexpectedKeys(
  { expectation, unexpected, missing }: Match,
  { config, headers, files, tensors }: Known,
): Placement[] {
  const hasPeftWrappers = tensors.series.some(({ template }) => template.includes('.base_layer.'));
  const drafts = mtpCount(config)?.value ?? 0;
  const sharesKeys = fieldIn(textSection(config), ['num_kv_shared_layers']);
  return unexpected.filter((placement) => {
    const { name, parameters } = placement.stored;
    // The loader goes by the files, not by the index.
    if (headers?.length === files?.shards.length && !tensorsOf(parameters[0]).some(({ storedIn }) => storedIn))
      return false;
    if (SPARE.test(name) || isMtpName(name) || (sharesKeys && /\.[kv]_(proj|norm)\./.test(name))) return false;
    if (REWARD_HEAD.test(name) && missing.some((expectedTensor) => expectedTensor.name.startsWith('lm_head.')))
      return false;
    if ((hasPeftWrappers && name.includes('.lora_')) || isWrapped(name)) return false;
    const beyond = blockBeyond(expectation, modelName(placement));
    return !beyond || beyond.number >= (beyond.loop.count.value ?? 0) + drafts;
  });
}

/**
 * The missing tensors that may be there under other names: those with an unknown tensor in their very module, and those
 * that no layer has while each has an unknown tensor nearby.
 */
function mayBeRenamed(
  { expectation, placements, missing }: Match,
  unexpected: readonly Placement[],
): Set<ExpectedTensor> {
  const names = unexpected.map(modelName).filter((name) => !/\.bias$/.test(name));
  const strange = new Set(names.flatMap((name) => [name, expectation.prefix + name]).flatMap(pathsTo));
  const present = new Set(
    placements.flatMap(({ expectedTensor }) => (expectedTensor ? pathsTo(expectedTensor.name) : [])),
  );
  const storedRows = new Set(placements.map(({ expectedTensor }) => expectedTensor?.row));
  const isNear = ({ name, loop }: ExpectedTensor): boolean => {
    const module = pathsTo(name).findLast((path) => present.has(path)) ?? '';
    return Boolean(loop) && /\d/.test(module) && strange.has(module);
  };
  const renamedRows = [...groupBy(missing, ({ row }) => row)].filter(
    ([row, expectedTensors]) => !storedRows.has(row) && expectedTensors.every(isNear),
  );
  return new Set([
    ...renamedRows.flatMap(([, expectedTensors]) => expectedTensors),
    ...missing.filter(({ name }) => strange.has(withoutWeight(name))),
  ]);
}

/** The missing tensors that no layer has, where the unexpected ones could hold them under other names. */
function mayBeMoved({ placements, missing }: Match, unexpected: readonly Placement[]): ExpectedTensor[] {
  const storedRows = new Set(placements.map(({ expectedTensor }) => expectedTensor?.row));
  const shapes = [
    ...new Map(
      unexpected
        .flatMap(({ stored }) => unpackAll(stored.parameters))
        .map(({ actual }) => [String(actual.shape), actual]),
    ).values(),
  ];
  return missing.filter((expectedTensor) => {
    if (!shapes.length || storedRows.has(expectedTensor.row)) return false;
    const sizes = storedShape(expectedTensor, undefined).shape?.map(({ value }) => value);
    return !sizes || shapes.some((actual) => !wrongAxesOf(actual, sizes, 0));
  });
}

export interface Allowed extends Match {
  /** Missing, but perhaps without harm. */
  readonly doubtful: ReadonlySet<ExpectedTensor>;
}

export const isInTower = ({ name }: ExpectedTensor): boolean => PROJECTOR.test(name) || isTowerName(name);

/** A match less what is harmless, or beyond the catalogue's knowledge. */
export function withAllowances(found: Match, facts: Known, { trust }: Model): Allowed {
  const { expectation, placements, missing } = found;
  const unexpected = unexpectedKeys(found, facts);
  if (!missing.length && !unexpected.length) return { ...found, unexpected: [], doubtful: new Set() };
  const hasOtherNames = isConverted(facts);
  const renamed = hasOtherNames || trust !== 'sure' ? mayBeRenamed(found, unexpected) : new Set();
  const strangers = unexpected.filter((placement) => !blockBeyond(expectation, modelName(placement)));
  const moved = new Set(trust === 'newer' ? mayBeMoved(found, strangers) : []);
  const hasOtherTensors = trust === 'likely' || trust === 'doubtful';
  const storedRows = new Set(placements.map(({ expectedTensor }) => expectedTensor?.row));
  const hasPooler = placements.some(({ expectedTensor }) => expectedTensor && POOLER.test(expectedTensor.name));
  const hasRewardHead = found.unexpected.some(({ stored }) => REWARD_HEAD.test(stored.name));
  const isWrittenWhole = isSavedBy5(facts.config);
  const isHarmless = (expectedTensor: ExpectedTensor): boolean =>
    (hasOtherNames && renamed.has(expectedTensor)) ||
    (!hasPooler && POOLER.test(expectedTensor.name) && expectedTensor.name.startsWith('pooler.')) ||
    (!isWrittenWhole && FOR_TRAINING.test(expectedTensor.name));
  const isDoubtful = (expectedTensor: ExpectedTensor): boolean =>
    renamed.has(expectedTensor) ||
    moved.has(expectedTensor) ||
    (!hasPooler && POOLER.test(expectedTensor.name)) ||
    FOR_TRAINING.test(expectedTensor.name) ||
    (hasRewardHead && expectedTensor.name.startsWith('lm_head.')) ||
    (hasOtherTensors && !storedRows.has(expectedTensor.row) && !/\.weight$|\.experts\./.test(expectedTensor.name));
  const knowsAllNames = !hasOtherTensors && !hasOtherNames;
  return {
    ...found,
    missing: missing.filter((expectedTensor) => !isHarmless(expectedTensor)),
    unexpected: unexpected.filter((placement) => knowsAllNames || blockBeyond(expectation, modelName(placement))),
    doubtful: new Set(missing.filter(isDoubtful)),
  };
}

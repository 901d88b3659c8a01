import { typeFeature } from '../../data/libraries.js';
import { supports } from '../../data/releases.js';
import type { Problem } from '../../engine/problem.js';
import type { SomeFacts } from '../../facts/checkpoint.js';
import { type DeepFile, deepReading } from '../../facts/deep/deep.js';
import { hasRemoteCode, sectionsOf } from '../../formats/config.js';
import { asString } from '../../formats/json/json.js';
import type { TensorValues } from '../../sources/scan/tally.js';
import { groupBy, namesOf, sumOf, unique } from '../../util/collections.js';
import { nameList } from '../../util/ranges.js';
import { agree, byteSize, count, digits } from '../../util/words.js';
import { legacyCheck } from '../legacy.js';
import { type Hole, holesIn } from './holes.js';
import { kindOf, OFFSET_NORMS } from './kinds.js';
import { hasValues, placeOf, scannedTensors, unreadValues } from './reading.js';
import { zeroedValues } from './rules.js';
import { hasCancelledBlocks, isAllZero, zeroScales } from './zero-scales.js';

type Norms = 'factors' | 'offsets' | 'unknown';

/** Whether the model's norms are stored as factors, or as offsets from one. */
function normsOf({ checkpoint, config }: SomeFacts): Norms {
  // llama.cpp's converter adds the one.
  if (checkpoint.format === 'gguf') return 'factors';
  if (!config) return 'unknown';
  const types = sectionsOf(config.value).flatMap(({ value }) => asString(value.model_type) ?? []);
  if (types.some((type) => OFFSET_NORMS.test(type))) return 'offsets';
  if (checkpoint.loader === 'diffusers') return 'factors';
  const isKnown = supports('transformers', typeFeature(config.value.model_type));
  return isKnown && !hasRemoteCode(config) ? 'factors' : 'unknown';
}

function holeProblem(file: DeepFile, holes: readonly [Hole, ...Hole[]]): Problem {
  const [{ range, isTail }] = holes;
  const size = byteSize(sumOf(holes, ({ range: [from, to] }) => to - from));
  const tensors = unique(holes.flatMap((hole) => namesOf(hole.tensors)));
  const isCertain = holes.some((hole) => hole.isCertain);
  const where = isTail
    ? `ends in ${size} of zeros`
    : `has ${holes.length > 1 ? `${count(holes.length, 'stretch', 'stretches')} of zeros, ${size} in all, the first` : `${size} of zeros`} from byte ${digits(range[0])}`;
  return {
    subject: `hole in ${file.name}`,
    severity: isCertain ? undefined : 'warning',
    message: `${file.name} ${where}, over ${nameList(tensors, 2)}; ${isCertain ? 'it' : 'unless they are meant, it'} was not written in full, and the model loads with those weights lost`,
    help: 'download, copy or save the file again',
    at: { file: file.path },
    tensors,
  };
}

function* zeroTensors(scanned: readonly TensorValues[], facts: SomeFacts): Iterable<Problem> {
  const norms = normsOf(facts);
  for (const [kind, ofKind] of groupBy(scanned, kindOf)) {
    const zeroed = ofKind.filter((tensor) => isAllZero(tensor) && !hasCancelledBlocks(tensor));
    const [first] = zeroed;
    if (!first) continue;
    const areAll = zeroed.length === ofKind.length;
    const statement = `${nameList(namesOf(zeroed), 2)} ${agree(zeroed.length, 'is', 'are')} all zeros`;
    const common = { subject: `zero ${kind}`, at: placeOf(first, facts), tensors: namesOf(zeroed) };
    const help = 'restore the values from the source model, or save again';
    if (kind === 'tokens')
      yield { ...common, message: `${statement}, so the model cannot tell one token from another`, help };
    if (kind === 'matrix') {
      const message = `${statement}; unless that is meant, as in a layer added for further training, the model computes without ${agree(zeroed.length, 'it', 'them')}`;
      yield { ...common, severity: 'warning', message, help };
    }
    if (kind === 'fresh' && areAll) {
      const message = `${statement}, as before training, so the adapter changes nothing`;
      yield {
        ...common,
        severity: 'warning',
        message,
        help: 'save the adapter after training; under DeepSpeed or FSDP, gather its weights first',
      };
    }
    if (kind === 'norm' && norms === 'factors')
      yield { ...common, message: `${statement}, and nothing passes through such a norm`, help };
    if (kind === 'norm' && norms === 'unknown' && !areAll) {
      const message = `${statement}; unless this model stores norms as offsets from one, nothing passes through such a norm`;
      yield { ...common, severity: 'warning', message, help };
    }
  }
}

export const zeroedValuesCheck = legacyCheck({
  rule: zeroedValues,
  needs: [],
  asks: { deep: deepReading },
  appliesTo: hasValues,
  *check(facts) {
    const { deep } = facts;
    if (!deep) return;
    yield* unreadValues(deep, facts);
    const lost = new Set<string>();
    for (const file of deep.files) {
      const holes = file.scan ? holesIn(file.scan) : [];
      const [first, ...more] = holes;
      if (first) yield holeProblem(file, [first, ...more]);
      for (const { tensors, isCertain } of holes) if (isCertain) for (const { name } of tensors) lost.add(name);
    }
    const rest = scannedTensors(deep).filter(({ name }) => !lost.has(name));
    yield* zeroTensors(rest, facts);
    yield* zeroScales(rest, facts);
  },
});

import { defineCheck, loadsWrong, type Problem, unsafeFix } from '../../../engine/check.js';
import * as basic from '../../../facts/basic.js';
import type { Unread } from '../../../facts/unread.js';
import { asObject, isObject } from '../../../formats/json/json.js';
import type { Form } from '../../../tensors/model.js';
import { moduleName, tensorNames } from '../../../tensors/parameters.js';
import { hasFloatPayload } from '../../../tensors/quant/members.js';
import { entriesOf } from '../../../tensors/quant/methods/settings.js';
import type { Quantization } from '../../../tensors/quant/types.js';
import { nameList } from '../../../util/ranges.js';
import { list, quoted, shorten } from '../../../util/words.js';
import { setTo } from '../../edits.js';
import { formsOf, LINEAR } from '../facts.js';
import { AFTER_MISMATCHES, ELSEWHERE, isPackedAsDeclared, misloads, quantization, transformersCheck } from './facts.js';

type Finder = (declared: Quantization, forms: readonly Form[]) => Iterable<Problem>;

/** A transform at any other place is merged into the weights. */
const AT_RUN_TIME = new Set<unknown>(['input', 'output', 'q_attn', 'k_cache']);

const compressedTensors: Finder = function* ({ settings, file, key }, forms) {
  const online = entriesOf(asObject(settings.transform_config)?.config_groups).filter(
    ([, { apply }]) => Array.isArray(apply) && apply.filter(isObject).some(({ location }) => AT_RUN_TIME.has(location)),
  );
  if (online.length) {
    yield {
      subject: 'transforms',
      impacts: [misloads('leaves that out and gives other outputs')],
      message: `transform_config rotates activations at run time, in ${list(online.map(([name]) => shorten(name, 40)))}`,
      help: `quantize again with only rotations that merge into the weights, such as R1 and R2; ${ELSEWHERE}`,
      at: { file, key: [...key, 'transform_config'] },
    };
  }
  const status = settings.quantization_status;
  const isCompressed = ([first]: Form): boolean =>
    Boolean(first.members.weight_packed ?? (first.members.weight?.layout && !hasFloatPayload(first)));
  // Without headers only the format shows it, and saving weights uncompressed writes "dense" there.
  const isLikely = ([{ recipe, members }]: Form): boolean =>
    status !== 'decompressed' && String(recipe?.schemes) === 'ct-8bit' && !members.weight?.layout;
  const isSure = forms.some(isCompressed);
  if (status !== 'compressed' && (isSure || forms.some(isLikely))) {
    yield {
      unproven: !isSure,
      subject: 'quantization_status',
      impacts: [misloads('takes them for plain ones and computes garbage')],
      message: `quantization_status is ${quoted(status)}, but the weights are compressed`,
      help: 'set it to "compressed"',
      fix: isSure ? setTo(unsafeFix, { path: file }, [...key, 'quantization_status'], 'compressed') : undefined,
      at: { file, key: status === undefined ? key : [...key, 'quantization_status'] },
    };
  }
};

const fp8: Finder = function* ({ file, key }, forms) {
  const scaled = forms.filter(([{ members, series }]) => members.weight_scale && LINEAR.test(series.template)).flat();
  if (!scaled.length) return;
  yield {
    subject: 'weight_scale',
    impacts: [misloads('drops the scales and computes garbage')],
    message: `the FP8 scales of ${nameList(scaled.map(moduleName), 2)} are named weight_scale, as for vLLM, and not weight_scale_inv`,
    help: `quantize again with llm-compressor; ${ELSEWHERE}`,
    at: { file, key },
    tensors: tensorNames(scaled),
  };
};

const modelopt: Finder = function* ({ file, key }, forms) {
  if (!forms.length) return;
  yield {
    subject: 'modelopt',
    // Every export of ModelOpt is for another engine, so that is news only to one who asks about transformers.
    impacts: [loadsWrong('transformers', { isNamedOnly: true, does: 'refuses the weights or drops their scales' })],
    message: 'the weights are ModelOpt’s, a method that only other engines have',
    help: `quantize again with llm-compressor; ${ELSEWHERE}`,
    at: { file, key },
  };
};

/** Keeps the verdict from saying that transformers loads an export which gets no finding by default. */
const FOR_OTHER_ENGINES: Unread = {
  what: 'ModelOpt’s weights',
  unread: 'transformers does not load them; name the engine that they are for, as in --target vllm',
  isUnlearnt: true,
  releases: [{ loader: 'transformers' }],
};

const BY_METHOD = new Map(Object.entries({ 'compressed-tensors': compressedTensors, fp8, modelopt }));

/** Parts of a config that other engines act on and transformers does not, or the other way round. */
export const unreadSettings = defineCheck({
  ...transformersCheck,
  what: 'the quantization settings that transformers passes over',
  needs: { quantization, tensors: basic.tensors },
  *run({ quantization: declared, tensors }) {
    const forms = formsOf(tensors).filter(([first]) => isPackedAsDeclared(first, declared));
    if (declared.method === 'modelopt' && forms.length) yield FOR_OTHER_ENGINES;
    for (const problem of BY_METHOD.get(declared.method)?.(declared, forms) ?? [])
      yield { ...AFTER_MISMATCHES, ...problem };
  },
});

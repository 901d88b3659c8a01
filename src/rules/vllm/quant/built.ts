// How each release of vLLM builds each layer under the folder's quantization config.

import type { Fact } from '../../../facts/context.js';
import type { Unread } from '../../../facts/unread.js';
import { asString } from '../../../formats/json/json.js';
import { decideEach, type Matcher } from '../../../formats/patterns.js';
import { getOrInsert } from '../../../util/collections.js';
import { isInRange, type Version } from '../../../util/versions.js';
import { shorten } from '../../../util/words.js';
import { declaredToVllm } from './declared.js';
import { type Layer, type Model, quantizedModel } from './layers.js';
import { methodOf } from './methods/index.js';
import type { Built, Reader, Situation } from './methods/method.js';
import { knowsMethod } from './settings.js';

export interface Build {
  readonly model: Model;
  readonly reader: Reader;
  readonly layers: ReadonlyMap<Layer, Built>;
  /** Why some layers are left out, if a pattern failed. */
  readonly undecided?: string;
}

/** With neither member, the release refuses the method. */
export interface Attempt {
  readonly build?: Build;
  readonly skip?: Unread;
}

const unlearnt = (what: string): Attempt => ({
  skip: { unread: `shard-lint has no data on ${what} there`, isUnlearnt: true },
});

/** Absent where vLLM finds no quantization config. */
export const builds: Fact<((release: Version) => Attempt) | undefined> = async ({ facts, ask }) => {
  const { tensors, config, checkpoint } = facts;
  const declared = tensors && declaredToVllm(tensors);
  const modelIn = declared && (await ask(quantizedModel));
  if (!modelIn) return undefined;
  const method = methodOf(declared);
  const unknownForm = unlearnt(`this form of "${shorten(declared.name, 40)}"`);
  const unknownClass = unlearnt('the layers of this class');
  const attempts = new Map<Model, Map<Version | undefined, Attempt>>();
  const matchers = new Map<string, Matcher>();
  const compiled: Situation['compiled'] = (entry, compile) => getOrInsert(matchers, entry, compile);
  const isSafetensors = checkpoint.format === 'safetensors';
  return (release) => {
    if (!knowsMethod(declared, release)) return {};
    const model = modelIn(release);
    // DeepSeek-V4 has a method of its own behind the name "fp8".
    if (!method || config?.value.expert_dtype || /^deepseek_v4/.test(asString(config?.value.model_type) ?? ''))
      return unknownForm;
    if (!model) return unknownClass;
    const since = (change: Version): boolean => isInRange(release, { since: change });
    return getOrInsert(
      getOrInsert(attempts, model, () => new Map()),
      method.changes.findLast(since),
      () => {
        const reader = method.reader({ declared, model, tensors, isSafetensors, compiled, since });
        if (!reader) return unknownForm;
        const { answers, undecided } = decideEach(model.layers, reader.build);
        return { build: { model, reader, layers: answers, undecided } };
      },
    );
  };
};

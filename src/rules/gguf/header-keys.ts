import { memberOf } from '../../data/entry.js';
import { ggufNames } from '../../data/gguf.js';
import { defineCheck } from '../../engine/check.js';
import { keyFaults, knownModel } from '../../expect/gguf/facts.js';
import type { GgufModel } from '../../formats/weights/gguf/model.js';
import { agree, count, list } from '../../util/words.js';
import { CONVERT, ggufCheck, unknownKind } from './shared.js';

const [MODEL, PRE] = ['tokenizer.ggml.model', 'tokenizer.ggml.pre'];
/** The loader reads these as lists of strings without asking their type. */
const LISTS = { 'tokenizer.ggml.tokens': 'string[]', 'tokenizer.ggml.merges': 'string[]' };

/** What the model's kind of tokenizer reads. Undefined if llama.cpp lacks that kind. */
const partsOf = (model: GgufModel) => memberOf(ggufNames().tokenizers, model.text(MODEL) ?? '');

function tokenizerKeys(model: GgufModel): string[] {
  const needsMerges = !ggufNames().withoutMerges.includes(model.text(PRE) ?? '');
  const parts = partsOf(model)?.filter((part) => part === 'tokens' || (part === 'merges' && needsMerges)) ?? [];
  return [MODEL, ...parts.map((part) => `tokenizer.ggml.${part}`)];
}

/** Each key outside the architecture with a value that llama.cpp refuses, and why. */
function* refusedValues(model: GgufModel): Iterable<[string, string]> {
  const types = { ...ggufNames().keys, ...LISTS };
  const tokens = model.tokens?.length ?? 0;
  for (const [key, { type, list: items }] of model.keys) {
    const wanted = memberOf(types, key) ?? type;
    if (type !== wanted) yield [key, `is ${type}, not ${wanted}`];
    else if (items && /^tokenizer\.ggml\.(scores|token_type)$/.test(key) && items.length < tokens)
      yield [key, `has ${count(items.length, 'item')} for ${count(tokens, 'token')}`];
  }
}

export const headerKeys = defineCheck({
  ...ggufCheck,
  what: 'keys',
  needs: { gguf: knownModel, faults: keyFaults },
  *run({ gguf: { model }, faults }) {
    const absent = [...faults.absent, ...tokenizerKeys(model).filter((key) => !model.keys.has(key))];
    if (absent.length) {
      yield {
        subject: 'absent keys',
        items: absent,
        message: `the header has no ${list(absent)}`,
        help: faults.absent.length ? CONVERT : `${CONVERT}, with all its tokenizer files beside it`,
      };
    }
    const refused = new Map([...faults.refused, ...refusedValues(model)]);
    if (refused.size)
      yield {
        subject: 'values',
        items: [...refused.keys()],
        message: list(
          [...refused].map(([key, why]) => `${key} ${why}`),
          2,
        ),
        help: CONVERT,
      };
    if (faults.byBlock.length) {
      yield {
        subject: 'lists',
        items: faults.byBlock,
        unproven: true,
        message: `${list(faults.byBlock)} ${agree(faults.byBlock.length, 'has', 'have')} a value for each block, and not one for all`,
        help: 'check that your users have a later release that takes such a list',
      };
    }
    const [kind, pre] = [model.text(MODEL), model.text(PRE)];
    if (kind !== undefined && !partsOf(model)) yield unknownKind('tokenizer', kind);
    if (pre && partsOf(model)?.includes('pre') && !ggufNames().preTokenizers.includes(pre))
      yield unknownKind('pre-tokenizer', pre);
  },
});

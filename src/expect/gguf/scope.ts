import { memberOf } from '../../data/entry.js';
import { evaluate, type Scope } from '../../data/expression.js';
import { ggufNames } from '../../data/gguf.js';
import type { GgufModel } from '../../formats/weights/gguf/model.js';

interface Place {
  readonly block?: number;
  /** The stored tensors. Without them, a formula that asks for one is unknown. */
  readonly tensors?: ReadonlyMap<string, unknown>;
  /** Gains each key that a formula reads, with its value. */
  readonly read?: Map<string, unknown>;
}

/** The names of the tables' formulas. An absent key is 0, as it is in llama.cpp. */
export function scopeOf(model: GgufModel, place: Place = {}): Scope {
  const { block = 0, tensors, read } = place;

  function keyValue(name: string): unknown {
    const key = model.key(name);
    const value = key?.list ? key.list.items?.[block] : key?.value;
    read?.set(name, value);
    return key ? value : 0;
  }

  const scope: Scope = (name) => {
    const [prefix] = name.split('.', 1) as [string];
    const rest = name.slice(prefix.length + 1);
    if (name === 'i') return block;
    if (prefix === 'first') return scopeOf(model, { ...place, block: 0 })(rest);
    if (prefix === 'given') return model.key(rest) !== undefined;
    if (prefix === 'length') {
      if (!model.key(rest)) read?.set(rest, undefined);
      return model.key(rest)?.list?.length ?? 0;
    }
    if (prefix === 'has') return tensors && (tensors.has(`blk.${block}.${rest}`) || tensors.has(rest));
    if (name === 'vocab_size' && model.hasVocabulary) {
      read?.set(name, model.tokens?.length);
      return model.tokens?.length;
    }
    const size = memberOf(ggufNames().sizes, name);
    return size ? evaluate(size, scope) : keyValue(name);
  };
  return scope;
}

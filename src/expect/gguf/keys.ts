import { evaluate, holds } from '../../data/expression.js';
import type { GgufArchitecture, KeyRow } from '../../data/gguf.js';
import type { KeyValue } from '../../formats/weights/format.js';
import type { GgufModel } from '../../formats/weights/gguf/model.js';
import { count, words } from '../../util/words.js';
import { scopeOf } from './scope.js';

export interface KeyFaults {
  readonly absent: readonly string[];
  /** By key, why llama.cpp refuses its value. */
  readonly refused: ReadonlyMap<string, string>;
  /** Lists with an item for each block, where it takes one number. Later releases take more such lists. */
  readonly byBlock: readonly string[];
}

function refusalOf({ type, value, list }: KeyValue, row: KeyRow, model: GgufModel): string | undefined {
  const types = words(row.types);
  if (!types.includes(type)) return `is ${type}, not ${types[0]}`;
  const wanted = (formula = 'unknown') => evaluate(formula, scopeOf(model));
  const [length, only] = [wanted(row.length), wanted(row.equals)];
  if (list && typeof length === 'number' && length && list.length !== length)
    return `has ${count(list.length, 'item')}${row.length === 'block_count' ? ` for ${count(length, 'block')}` : `, not ${length}`}`;
  return value && only && value !== only ? `is ${value}, but the other keys make it ${only}` : undefined;
}

/** Holds the keys of a model against those that its architecture reads. */
export function keyFaultsOf(model: GgufModel, { keys }: GgufArchitecture): KeyFaults {
  const faults = { absent: [] as string[], refused: new Map<string, string>(), byBlock: [] as string[] };
  const scope = scopeOf(model);
  for (const [name, row] of keys) {
    if (!holds(row.if, scope) || (name === 'vocab_size' && model.hasVocabulary)) continue;
    const [key, fullName] = [model.key(name), model.fullName(name)];
    const refusal = key && refusalOf(key, row, model);
    const isByBlock = !row.length && key?.list?.length === scope('block_count') && /^[ui]32/.test(key?.type ?? '');
    if (refusal && isByBlock && row.types === 'u32') faults.byBlock.push(fullName);
    else if (refusal) faults.refused.set(fullName, refusal);
    else if (!key && holds(row.required ?? 'False', scope)) faults.absent.push(fullName);
  }
  return faults;
}

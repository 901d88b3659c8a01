import { asFloat, type Fix, safeFix, unsafeFix } from '../../engine/check.js';
import type { Tokens } from '../../formats/tokenizer/tokens.js';
import { words } from '../../util/words.js';
import { type File, flagIn, numberIn, removal, setTo, typoFix } from '../edits.js';

export const CACHES =
  words(`static offloaded_static sliding_window hybrid hybrid_chunked offloaded_hybrid offloaded_hybrid_chunked
  dynamic dynamic_full offloaded quantized paged`);

/** Other engines turn these off with 0 or -1. */
const OFF_WHEN_ABSENT = words('max_new_tokens num_beams repetition_penalty top_p typical_p min_p');

type Accepts = (value: unknown, isFloat: boolean) => boolean;

function idsIn(value: unknown, tokens?: Tokens): unknown {
  if (Array.isArray(value)) return value.map((item) => idsIn(item, tokens));
  return numberIn(value) ?? (typeof value === 'string' ? tokens?.idOf(value) : undefined);
}

/** The same value, as the loader takes it. */
function respelled(name: string, value: unknown, accepts: Accepts, tokens?: Tokens): unknown {
  if (name.endsWith('_token_id')) {
    const ids = idsIn(value, tokens);
    return [ids, Array.isArray(ids) && ids.length === 1 ? ids[0] : undefined].find((one) => accepts(one, false));
  }
  if (name === 'early_stopping' && flagIn(value) !== undefined) return flagIn(value);
  const number = numberIn(value);
  if (number === undefined) return undefined;
  if (Number.isSafeInteger(number) && accepts(number, false)) return number;
  const isFraction = /temperature|penalty|_p$/.test(name);
  return isFraction && accepts(number, true) ? asFloat(number) : undefined;
}

/** For a setting of generation_config.json that the loader does not accept. */
export function valueFix(file: File, name: string, value: unknown, accepts: Accepts, tokens?: Tokens): Fix | undefined {
  const right = respelled(name, value, accepts, tokens);
  if (right !== undefined) return setTo(safeFix, file, [name], right);
  const isOff = value === 0 || value === -1;
  // Without top_k, transformers takes 50.
  if (name === 'top_k' && isOff) return setTo(safeFix, file, [name], 0);
  if (name === 'temperature' && value === 0) return setTo(unsafeFix, file, ['do_sample'], false);
  if (name === 'bad_words_ids' && Array.isArray(value) && !value.length) return removal(safeFix, file, [name]);
  if (name === 'cache_implementation') return typoFix(file, [name], value, CACHES) ?? removal(unsafeFix, file, [name]);
  const isDispensable = name === 'num_return_sequences' || (isOff && OFF_WHEN_ABSENT.includes(name));
  return isDispensable ? removal(unsafeFix, file, [name]) : undefined;
}

// Edits that several checks of older releases make to a tokenizer.
import { type FileEdit, type Fix, safeFix } from '../../engine/check.js';
import type { Tokenizer } from '../../facts/tokenizer/tokenizer.js';
import { asObject, type JsonObject } from '../../formats/json/json.js';
import { bytePairsOf } from '../../formats/tokenizer/byte-pairs.js';
import { list } from '../../util/words.js';
import { setFields, writeBeside } from '../edits.js';

const STANDARD_TOKEN = /^(bos|eos|unk|sep|pad|cls|mask)_token$/;

/** The special tokens that only some models have, such as `image_token`. */
export const ownTokens = ({ special }: Tokenizer): JsonObject =>
  Object.fromEntries([...special].filter(([role]) => !STANDARD_TOKEN.test(role)));

/** transformers 4 has the named tokens in `extra_special_tokens`, and the list in `additional_special_tokens`. */
export function olderTokenKeys(tokenizer: Tokenizer): FileEdit[] {
  const { extra_special_tokens: extra, additional_special_tokens: older } = tokenizer.settings;
  const named = { ...asObject(extra), ...ownTokens(tokenizer) };
  const isListed = Array.isArray(extra) && extra.length > 0;
  return setFields(tokenizer.settingsFile, [], {
    ...(isListed && { additional_special_tokens: [...new Set([...extra, ...(Array.isArray(older) ? older : [])])] }),
    extra_special_tokens: Object.keys(named).length ? named : undefined,
  });
}

/** In transformers 4 the generic class also gives `token_type_ids`, which most models refuse. */
export const genericClass = ({ settings }: Tokenizer): JsonObject => ({
  tokenizer_class: 'PreTrainedTokenizerFast',
  ...(!settings.model_input_names && { model_input_names: ['input_ids', 'attention_mask'] }),
});

/** Makes the files of a slow tokenizer from tokenizer.json, if they are those of a BPE model. */
export function slowFilesFix({ json, files: [file] }: Tokenizer, lacks: readonly string[]): Fix | undefined {
  const pairs = json && bytePairsOf(file?.json);
  if (!file || !pairs || lacks.some((name) => name !== 'vocab.json' && name !== 'merges.txt')) return undefined;
  const edits = lacks.map((name) => writeBeside(file, name, name === 'vocab.json' ? pairs.vocabulary : pairs.merges));
  return safeFix(`write ${list(lacks)} from tokenizer.json`, ...edits);
}

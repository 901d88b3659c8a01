import type { Route, TokenizerKind } from '../../data/converter.js';
import type { Fact } from '../../facts/context.js';
import { type Tokenizer, tokenizer } from '../../facts/tokenizer/tokenizer.js';
import { asObject, objectIn } from '../../formats/json/json.js';
import { converted } from './converted.js';

export const PIECES_FILE = 'tokenizer.model';

function kindOf(read: Tokenizer | undefined): TokenizerKind | undefined {
  if (!read) return 'none';
  const { names, json, files, settings, chosen } = read;
  // Several classes have a way of their own for these.
  if (chosen.isRemote || (names.includes('tekken.json') && !json)) return undefined;
  if (names.includes(PIECES_FILE)) return 'pieces';
  if (json && asObject(objectIn(files[0])?.model)?.byte_fallback) return 'fallback';
  if (!json && !names.includes('merges.txt')) return undefined;
  return settings.tokenizer_class === 'GPT2Tokenizer' ? 'gpt2' : 'bytes';
}

/** How the folder's vocabulary gets into the GGUF. Absent where that was not learnt. */
export const vocabularyRoute: Fact<Route | undefined> = async ({ ask }) => {
  const kind = kindOf(await ask(tokenizer));
  return kind && (await ask(converted))?.facts.routes?.[kind];
};

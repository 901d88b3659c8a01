// The converter knows a pre-tokenizer by the hash of the ids that transformers gives for one text.
import { runInNewContext } from 'node:vm';
import { converterData } from '../../data/converter.js';
import { memberOf } from '../../data/entry.js';
import { isGenericTokenizer } from '../../data/libraries.js';
import type { Fact } from '../../facts/context.js';
import { builtClasses, keepsPostProcessor } from '../../facts/tokenizer/built-class.js';
import { type Tokenizer, tokenizer } from '../../facts/tokenizer/tokenizer.js';
import type { Unread } from '../../facts/unread.js';
import { asObject, type JsonObject, objectIn, valueIn } from '../../formats/json/json.js';
import { sha256 } from '../../util/hash.js';
import { untried } from './converted.js';
import { vocabularyRoute } from './vocabulary.js';

/** The file's own regular expressions are run. */
const TIMEOUT_MS = 5000;

export interface Hashes {
  /** One of these is the converter's. */
  readonly candidates: readonly string[];
  /** The class of transformers that cuts the text, where that does not go by tokenizer.json. */
  readonly rebuiltBy?: string;
  /** Its class may cut the text in a way that was not learnt. */
  readonly isDoubtful: boolean;
}

/** A byte-level vocabulary spells each byte as one printable character. */
function inBytes(text: string): string {
  let spare = 256;
  const letters = Array.from({ length: 256 }, (_, byte) =>
    String.fromCodePoint((byte > 32 && byte < 127) || (byte > 160 && byte !== 173) ? byte : spare++),
  );
  return Array.from(Buffer.from(text), (byte) => letters[byte]).join('');
}

/** Only the tokens and merges that can occur in the text, which is many times quicker. */
function trimmed(file: JsonObject, text: string): JsonObject {
  const model = asObject(file.model) ?? {};
  const steps = JSON.stringify(file.normalizer ?? null).match(/"type":"\w+"/g) ?? [];
  const isPlain =
    steps.every((step) => /NFC|Sequence/.test(step)) &&
    JSON.stringify(file.pre_tokenizer ?? null).includes('"ByteLevel"');
  if (!isPlain || !Array.isArray(model.merges) || model.continuing_subword_prefix || model.end_of_word_suffix)
    return model;
  const [spelt, ids] = [inBytes(text + text.normalize('NFC')), asObject(model.vocab) ?? {}];
  const kept = new Set(Object.keys(ids).filter((token) => spelt.includes(token[0] === 'Ġ' ? token.slice(1) : token)));
  return {
    ...model,
    vocab: Object.fromEntries([...kept].map((token) => [token, ids[token]])),
    merges: model.merges.filter((merge) =>
      kept.has(Array.isArray(merge) ? merge[0] + merge[1] : merge.replace(' ', '')),
    ),
  };
}

/** Those that occur in the text, such as the runs of spaces of GPT-NeoX. */
const addedTokensIn = (text: string, { written, tokens }: Tokenizer): JsonObject[] =>
  written
    .filter((token) => text.includes(token.text))
    .map(({ text: content, file, key }) => {
      const flags = asObject(valueIn(objectIn(file), key.slice(0, 2).map(String)));
      return { normalized: true, ...flags, content, id: tokens.idOf(content) };
    });

const hashOf = (ids: readonly number[]): string => sha256(`[${ids.join(', ')}]`);

export const pretokenizerHashes: Fact<Hashes | Unread | undefined> = async ({ ask }) => {
  const read = await ask(tokenizer);
  if (!read || read.fault || (await ask(vocabularyRoute)) !== 'hash') return undefined;
  const stored = read.json && objectIn(read.files[0]);
  if (!stored || !read.json) return untried('that needs the content of tokenizer.json');
  const { probe, steps } = converterData();
  const name = builtClasses(read).at(-1)?.name ?? '';
  const rebuilt = memberOf(memberOf(steps, name), JSON.stringify(read.settings.add_prefix_space ?? null));
  const file = {
    normalizer: null,
    pre_tokenizer: null,
    ...stored,
    ...rebuilt,
    added_tokens: addedTokensIn(probe, read),
    post_processor: null,
    decoder: null,
  };
  const { Tokenizer: Encoder } = await import('@huggingface/tokenizers');
  const encode = (): number[] => {
    const model = { ...trimmed(file, probe), ...(rebuilt && { ignore_merges: false }) };
    return new Encoder({ ...file, model }, {}).encode(probe).ids;
  };
  let ids: number[];
  try {
    ids = runInNewContext('encode()', { encode }, { timeout: TIMEOUT_MS });
  } catch {
    return untried('shard-lint cannot run this tokenizer');
  }
  const { framing } = read.json;
  const around = (side: boolean): number[] => framing.flatMap(({ id, isBefore }) => (isBefore === side ? id : []));
  const framed = [...around(true), ...ids, ...around(false)];
  return {
    candidates: (keepsPostProcessor(read) ? [framed] : [framed, ids]).map(hashOf),
    rebuiltBy: rebuilt && name,
    isDoubtful: !rebuilt && !isGenericTokenizer(name),
  };
};

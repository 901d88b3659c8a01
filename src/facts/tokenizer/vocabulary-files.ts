import { isTiktoken, readSentencePiece } from '../../formats/tokenizer/sentencepiece.js';
import { readMergesText, readVocabularyJson, readVocabularyText } from '../../formats/tokenizer/text-files.js';
import { readTokenizerJson, type TokenizerJson } from '../../formats/tokenizer/tokenizer-json.js';
import type { Vocabulary, VocabularyError } from '../../formats/tokenizer/vocabulary.js';
import type { JsonFile } from '../checkpoint.js';
import type { ModelFolder } from '../model-folder.js';
import { readStrictText } from '../strict-text.js';
import type { ChosenClass } from './class.js';

export interface VocabularyFiles {
  /** Those that the loader opens, the vocabulary first. One that it needs may be absent. */
  readonly files: readonly JsonFile[];
  readonly fault?: VocabularyError & { readonly file: JsonFile };
  /** Only where the loader gives the tokens these ids. */
  readonly vocabulary?: Vocabulary;
  /** Where the file is tokenizer.json. */
  readonly json?: TokenizerJson;
}

/** A fast class with no tokenizer.json takes these before its own files. */
const FALLBACKS = ['tekken.json', 'tokenizer.model', 'tiktoken.model'];
/** The other classes put tokens of their own among the pieces, which moves the ids. */
const KEEPS_PIECE_IDS = /^(Llama|CodeLlama|Gemma)Tokenizer/;

function fromTokenizerJson(file: JsonFile): VocabularyFiles {
  const read = file.json?.value === undefined ? undefined : readTokenizerJson(file.json);
  if (read?.fault) return { files: [file], fault: { ...read.fault, file } };
  return { files: [file], vocabulary: read?.vocabulary, json: read };
}

async function fromPieces(folder: ModelFolder, name: string, chosen: ChosenClass): Promise<VocabularyFiles> {
  const { bytes, ...file } = await folder.bytes(name);
  const read = bytes && !isTiktoken(bytes) ? readSentencePiece(bytes) : undefined;
  // The folder's own class may read another format under the same name.
  if (read?.fault && (chosen.facts || read.isCut)) return { files: [file], fault: { ...read.fault, file } };
  const isUsed = read && !read.fault && chosen.facts && KEEPS_PIECE_IDS.test(chosen.name);
  return { files: [file], vocabulary: isUsed ? read.vocabulary : undefined };
}

async function fromBytePairs(folder: ModelFolder): Promise<VocabularyFiles> {
  const [ids, merges] = await Promise.all([folder.json('vocab.json'), readStrictText(folder, 'merges.txt')]);
  const files = [ids, merges];
  const read = ids.json?.value === undefined ? undefined : readVocabularyJson(ids.json);
  if (read?.fault) return { files, fault: { ...read.fault, file: ids } };
  const fault = read && merges.text !== undefined ? readMergesText(merges.text, read.vocabulary) : undefined;
  return { files, vocabulary: read?.vocabulary, fault: fault && { ...fault, file: merges } };
}

async function fromWordList(folder: ModelFolder): Promise<VocabularyFiles> {
  const file = await readStrictText(folder, 'vocab.txt');
  const read = file.text === undefined ? undefined : readVocabularyText(file.text);
  return read?.fault
    ? { files: [file], fault: { ...read.fault, file } }
    : { files: [file], vocabulary: read?.vocabulary };
}

/** Reads the files that the class takes its vocabulary from. Damage in any other is harmless. */
export async function readVocabulary(folder: ModelFolder, chosen: ChosenClass): Promise<VocabularyFiles> {
  const has = async (name: string): Promise<boolean> =>
    folder.names.includes(name) || (await folder.file(name)).state !== 'absent';
  const { isFast, files: names = [] } = chosen.facts ?? {};
  const hasJson = await has('tokenizer.json');
  if (hasJson && chosen.readsJson) return fromTokenizerJson(await folder.json('tokenizer.json'));
  const fallback = isFast || !chosen.facts ? FALLBACKS.find((name) => folder.names.includes(name)) : undefined;
  const first = fallback ?? names[0] ?? (isFast ? 'tokenizer.json' : undefined);
  // transformers 4 had a fast twin of some classes that 5 runs in Python.
  if (first === undefined || (hasJson && !(await has(first)))) return { files: [] };
  if (/\.(model|spm)$/.test(first)) return fromPieces(folder, first, chosen);
  if (isFast && first === 'vocab.json') return fromBytePairs(folder);
  if (isFast && first === 'vocab.txt') return fromWordList(folder);
  const open = (name: string) => (name.endsWith('.json') ? folder.json(name) : folder.file(name));
  return { files: await Promise.all((fallback || !names.length ? [first] : names).map(open)) };
}

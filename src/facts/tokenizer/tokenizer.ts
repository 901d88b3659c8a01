import type { Config } from '../../formats/config.js';
import { asObject, asString, type JsonObject, objectIn } from '../../formats/json/json.js';
import type { SpecialTokens } from '../../formats/template/markers.js';
import type { WrittenToken } from '../../formats/tokenizer/tokenizer-json.js';
import { appended, type Tokens, tokensOf } from '../../formats/tokenizer/tokens.js';
import { isId } from '../../formats/tokenizer/vocabulary.js';
import type { JsonFile } from '../checkpoint.js';
import type { Fact } from '../context.js';
import type { ModelFolder } from '../model-folder.js';
import { roleOf, withoutDvc } from '../roles.js';
import { type ChosenClass, chooseClass } from './class.js';
import { readVocabulary, type VocabularyFiles } from './vocabulary-files.js';

export interface PlacedToken extends WrittenToken {
  readonly file: JsonFile;
}

/** A folder's tokenizer, as `AutoTokenizer` would put it together. */
export interface Tokenizer extends VocabularyFiles {
  /** The files of its folder. */
  readonly names: readonly string[];
  /** tokenizer_config.json, there or not, and its content. */
  readonly settingsFile: JsonFile;
  readonly settings: JsonObject;
  /** special_tokens_map.json and added_tokens.json, where the loader opens them. */
  readonly legacyFiles: readonly JsonFile[];
  readonly chosen: ChosenClass;
  /** The added tokens that the loader reads, in its order, with the ids that the files give them. */
  readonly written: readonly PlacedToken[];
  /** Those of an added_tokens.json that `added_tokens_decoder` overrules, where no tokenizer.json settles it. */
  readonly overruled: readonly PlacedToken[];
  readonly special: SpecialTokens;
  readonly tokens: Tokens;
}

const contentOf = (file: JsonFile | undefined): JsonObject => objectIn(file) ?? {};

/** A special token is its text, or an object that holds it. */
export const tokenText = (value: unknown): string | undefined => asString(asObject(value)?.content ?? value);

const byId = (tokens: PlacedToken[]): PlacedToken[] => tokens.sort((a, b) => a.id - b.id);

const decoderTokens = (file: JsonFile): PlacedToken[] =>
  Object.entries(asObject(contentOf(file).added_tokens_decoder) ?? {}).flatMap(([id, token]) => {
    const text = tokenText(token);
    return text && /^\d+$/.test(id) ? { text, id: Number(id), file, key: ['added_tokens_decoder', id] } : [];
  });

const legacyTokens = (file: JsonFile): PlacedToken[] =>
  Object.entries(contentOf(file)).flatMap(([text, id]) => (isId(id) ? { text, id, file, key: [text] } : []));

function specialTokens(settings: JsonObject): Map<string, string> {
  const entries = Object.entries({ ...settings, ...asObject(settings.extra_special_tokens) });
  return new Map(
    entries.flatMap(([role, value]) => {
      const text = role.endsWith('_token') ? tokenText(value) : undefined;
      return text ? [[role, text] as const] : [];
    }),
  );
}

const extraTokens = ({ additional_special_tokens: older, extra_special_tokens: newer }: JsonObject): string[] =>
  [older, newer].flatMap((list) => (Array.isArray(list) ? list.flatMap((token) => tokenText(token) ?? []) : []));

/** The names of a folder that show that it has a tokenizer. */
const hasTokenizer = ({ names }: ModelFolder): boolean =>
  names.some((name) => roleOf(name) === 'vocabulary' || withoutDvc(name) === 'tokenizer_config.json');

export async function readTokenizer(folder: ModelFolder, config?: Config): Promise<Tokenizer | undefined> {
  if (!hasTokenizer(folder)) return undefined;
  const settingsFile = await folder.json('tokenizer_config.json');
  const settings = contentOf(settingsFile);
  const isUnread = settingsFile.state !== 'absent' && !objectIn(settingsFile);
  // Unread settings may name any class, so the model type says nothing.
  const chosen = chooseClass({ path: settingsFile.path, value: settings }, isUnread ? undefined : config);
  const read = await readVocabulary(folder, chosen);
  const { vocabulary, json, files } = read;
  const hasDecoder = 'added_tokens_decoder' in settings;
  const [addedFile, mapFile] = await Promise.all([
    hasDecoder && folder.names.includes('tokenizer.json') ? undefined : folder.json('added_tokens.json'),
    hasDecoder ? undefined : folder.json('special_tokens_map.json'),
  ]);
  const inJson = json?.added.map((token) => ({ ...token, file: files[0] as JsonFile })) ?? [];
  const legacy = addedFile ? byId(legacyTokens(addedFile)) : [];
  const takenIds = new Set(inJson.map(({ id }) => id));
  const written = [
    ...inJson,
    ...(hasDecoder ? byId(decoderTokens(settingsFile)) : legacy.filter(({ id }) => !takenIds.has(id))),
  ];
  const merged = { ...settings, ...contentOf(mapFile) };
  const special = specialTokens(merged);
  const added = vocabulary
    ? appended(vocabulary, [...written.map(({ text }) => text), ...special.values(), ...extraTokens(merged)])
    : new Map(written.map(({ text, id }) => [text, id]));
  const tokens = tokensOf(vocabulary, added);
  for (const [role, text] of Object.entries(chosen.facts?.defaults ?? {})) {
    if (!(role in merged) && tokens.idOf(text) !== undefined) special.set(role, text);
  }
  const legacyFiles = hasDecoder || isUnread ? [] : [mapFile, addedFile].filter((file) => file !== undefined);
  const overruled = hasDecoder ? legacy : [];
  const { names } = folder;
  return { ...read, names, settingsFile, settings, legacyFiles, chosen, written, overruled, special, tokens };
}

export function padIdOf(known?: Tokenizer): number | undefined {
  const text = known?.special.get('pad_token');
  return text === undefined ? undefined : known?.tokens.idOf(text);
}

export const tokenizer: Fact<Tokenizer | undefined> = ({ folder, facts }) => readTokenizer(folder, facts.config);

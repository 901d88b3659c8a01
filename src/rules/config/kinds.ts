import type { Fields } from '../../data/fields.js';
import { commonConfig } from '../../data/libraries.js';
import { asFloat, safeFix, setKey } from '../../engine/check.js';
import { inlineText } from '../../formats/json/edit.js';
import { isObject, type JsonPath } from '../../formats/json/json.js';
import { spellingsAt } from '../../formats/json/position.js';
import type { Tokens } from '../../formats/tokenizer/tokens.js';
import { groupBy } from '../../util/collections.js';
import { list, quoted, shorten } from '../../util/words.js';
import { acceptedBy, keyText, type Refusal } from './accepted.js';

const KIND_WORDS = {
  int: 'an integer',
  float: 'a number with a decimal point',
  bool: 'true or false',
  text: 'text',
  list: 'a list',
  object: 'an object',
  null: 'null',
};
type Kind = keyof typeof KIND_WORDS;

/** A field's value, or an item of its list, with the kinds that may stand there. */
interface FieldValue {
  readonly key: JsonPath;
  readonly value: unknown;
  readonly kinds: readonly Kind[];
}

interface Written extends FieldValue {
  readonly kind: Kind;
  readonly spelling: string;
}

function kindOf(value: unknown): Kind {
  if (value === null) return 'null';
  if (Array.isArray(value)) return 'list';
  // transformers 5 writes Infinity as {"__float__": "Infinity"}.
  if (isObject(value)) return Object.hasOwn(value, '__float__') ? 'float' : 'object';
  if (typeof value === 'number') return Number.isInteger(value) ? 'int' : 'float';
  return typeof value === 'string' ? 'text' : 'bool';
}

function valuesOf(fields: Fields): FieldValue[] {
  const groups = [...Object.entries(commonConfig().kinds), ...Object.entries(acceptedBy(fields).kinds ?? {})];
  const byField = new Map(groups.flatMap(([kinds, names]) => names.split(' ').map((name) => [name, kinds] as const)));
  return [...byField].flatMap(([name, words]): FieldValue[] => {
    const { key, stated } = fields.setting(name);
    // The loader does not check a value that comes under an alias.
    if (stated === undefined || key.at(-1) !== name) return [];
    const kindsEndingIn = (end: string): Kind[] =>
      (Object.keys(KIND_WORDS) as Kind[]).filter((kind) => words.split(' ').includes(kind + end));
    const [kinds, itemKinds] = [kindsEndingIn(''), kindsEndingIn('[]')];
    if (!Array.isArray(stated) || !itemKinds.length) return [{ key, value: stated, kinds }];
    return stated.map((value, i) => ({ key: [...key, i], value, kinds: itemKinds }));
  });
}

/** Python tells 32.0 from 32 and JSON.parse does not, so where that matters the text is looked at. */
function asWritten(values: readonly FieldValue[], text: string): Written[] {
  const doubtful = values.filter(
    ({ value, kinds }) => kindOf(value) === 'int' && kinds.includes('int') !== kinds.includes('float'),
  );
  const spellings = spellingsAt(
    text,
    doubtful.map(({ key }) => key),
  );
  const spellingOf = new Map(doubtful.map((field, i) => [field, spellings[i]]));
  return values.map((field) => {
    const spelling = spellingOf.get(field);
    return {
      ...field,
      spelling: shorten(spelling || quoted(field.value), 40),
      kind: spelling && /[.e]/i.test(spelling) ? 'float' : kindOf(field.value),
    };
  });
}

/** The same value as a kind that is taken, where there is no doubt of what was meant. */
function respelt({ key, value, kinds }: Written, tokens?: Tokens): unknown {
  const isId = kinds.includes('int') && key.some((step) => String(step).endsWith('_token_id'));
  if (isId && Array.isArray(value) && value.length === 1 && Number.isInteger(value[0])) return value[0];
  const plain = typeof value === 'object' ? '' : String(value).trim().toLowerCase();
  if (!plain) return undefined;
  if (kinds.includes('bool') && /^(true|false|0|1)$/.test(plain)) return /true|1/.test(plain);
  if (kinds.includes('null') && /^(none|null)$/.test(plain)) return null;
  const number = Number(plain);
  if (Number.isSafeInteger(number) && kinds.includes('int')) return number;
  if (Number.isFinite(number) && kinds.includes('float')) return asFloat(number);
  return isId && typeof value === 'string' ? tokens?.idOf(value) : undefined;
}

const isNumberAsText = ({ kind, kinds }: Written): boolean =>
  kind === 'text' && (kinds.includes('int') || kinds.includes('float'));

/** No version can do without these. */
const isUnusableSize = ({ key, value }: Written): boolean =>
  /^(hidden_size|num_hidden_layers)$/.test(String(key.at(-1))) &&
  (value === null || (typeof value === 'number' && !Number.isInteger(value)));

/** Values of a kind that their field does not take. One export often makes many, so those of a kind are reported together. */
export function kindRefusals(sections: readonly Fields[], text: string, tokens?: Tokens): Refusal[] {
  const respelling = (field: Written): unknown => respelt(field, tokens);
  const wrong = asWritten(sections.flatMap(valuesOf), text).filter((field) => !field.kinds.includes(field.kind));
  return [
    ...groupBy(wrong, (field) => (isUnusableSize(field) ? 'size' : isNumberAsText(field) || field.kind)).values(),
  ].map(([first, ...rest]) => {
    const { key, kinds, spelling } = first;
    const isAnyNumber = kinds.includes('int') && kinds.includes('float');
    const wanted = isAnyNumber ? 'a number' : KIND_WORDS[kinds[0] ?? 'null'];
    const others = rest.length ? ` (likewise ${list(rest.map((field) => keyText(field.key)))})` : '';
    const right = respelling(first);
    const otherwise = isUnusableSize(first)
      ? 'restore it from the source model'
      : `give it ${wanted}, or remove it to take the default`;
    const fixable = [first, ...rest].filter((field) => respelling(field) !== undefined);
    const title = `write ${list(fixable.map((field) => `${keyText(field.key)} as ${inlineText(respelling(field))}`))}`;
    return {
      key,
      message: `${keyText(key)} is ${spelling}, not ${wanted}${others}`,
      help: right === undefined ? otherwise : `write it as ${inlineText(right)}`,
      fix: ({ config }) =>
        right === undefined
          ? undefined
          : safeFix(title, ...fixable.map((field) => setKey(config, field.key, respelling(field)))),
      isRare: kinds.includes('bool'),
      when: isNumberAsText(first) || isUnusableSize(first) ? undefined : 'strict',
    };
  });
}

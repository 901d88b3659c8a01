import type { Fields } from '../../data/fields.js';
import { commonConfig } from '../../data/libraries.js';
import { safeFix, setKey } from '../../engine/check.js';
import { asObject, asString, type JsonPath } from '../../formats/json/json.js';
import { nearest } from '../../util/nearest.js';
import { list, quoted, squeezed } from '../../util/words.js';
import { setTo, typoFix } from '../edits.js';
import { acceptedBy, isNextVersion, keyText, type Refusal } from './accepted.js';

const USUAL_DTYPES = ['bfloat16', 'float16', 'float32'];
/** How torch spells the dtypes that it adds. */
const DTYPE_OF_TORCH = /^(b?float|u?int|complex)\d+(_\w+)?$/;

/** `swiglu` is near `silu`, and no typo for it. */
const isTypoFor = (name: string, meant: string | undefined): boolean =>
  meant !== undefined && Math.abs(squeezed(name).length - squeezed(meant).length) < 2 && !isNextVersion(name, meant);

export function* unknownName(key: JsonPath, name: unknown, what: string, known: readonly string[]): Iterable<Refusal> {
  if (typeof name !== 'string' || known.includes(name)) return;
  const meant = nearest(name, known);
  yield {
    key,
    message: `${keyText(key)} is ${quoted(name)}, which is not a known ${what}`,
    help: meant ? `did you mean "${meant}"?` : `restore it from the source model; known are ${list(known, 30)}`,
    fix: ({ config }) => (isTypoFor(name, meant) ? typoFix(config, key, name, known) : undefined),
    mayBeNew: !isTypoFor(name, meant),
  };
}

function* dtypeRefusals(fields: Fields): Iterable<Refusal> {
  const { key, stated } = fields.setting(fields.setting('dtype').stated ? 'dtype' : 'torch_dtype');
  if (typeof stated !== 'string' || commonConfig().dtypes.includes(stated)) return;
  const spelt = stated
    .toLowerCase()
    .replace('torch.', '')
    .replace(/fp?(?=\d)/, 'float');
  const meant = nearest(spelt, USUAL_DTYPES);
  yield {
    key,
    message: `${keyText(key)} is ${quoted(stated)}, which is not the name of a dtype in torch`,
    help: meant ? `write it as "${meant}"` : `name the dtype of the weights, such as "bfloat16", or remove it`,
    // float8 is near float16, and no typo for it.
    fix: ({ config }) => (spelt === meant ? setTo(safeFix, config, key, meant) : undefined),
    mayBeNew: !meant && DTYPE_OF_TORCH.test(stated),
  };
}

function* labelRefusals(fields: Fields): Iterable<Refusal> {
  const { key, stated } = fields.setting('id2label');
  if (stated != null && !asObject(stated)) {
    return yield {
      key,
      message: `${keyText(key)} is ${quoted(stated)}, not an object`,
      help: 'map each number to its label, as in {"0": "negative"}',
      fix: ({ config }) =>
        Array.isArray(stated) && stated.length && stated.every(asString)
          ? setTo(safeFix, config, key, { ...stated })
          : undefined,
    };
  }
  const name = Object.keys(asObject(stated) ?? {}).find((id) => !/^\s*[-+]?[\p{Nd}_]+\s*$/u.test(id));
  if (name === undefined) return;
  const ids = Object.entries(asObject(stated) ?? {});
  const labels = Object.fromEntries(ids.map(([label, id]) => [id, label]));
  const isSwapped = ids.every(([, id]) => Number.isInteger(id)) && Object.keys(labels).length === ids.length;
  yield {
    key,
    message: `${keyText(key)} has the key ${quoted(name)}, which is not a number`,
    help: 'map each number to its label, as in {"0": "negative"}; label2id goes the other way',
    fix: ({ config }) =>
      isSwapped
        ? safeFix(
            'turn id2label round',
            setKey(config, key, labels),
            setKey(config, [...key.slice(0, -1), 'label2id'], stated),
          )
        : undefined,
  };
}

/** Names that the library must know: activations, kinds of layer, dtypes and other fixed choices. */
export function* nameRefusals(fields: Fields): Iterable<Refusal> {
  const { activations = {}, choices, layerTypes, ignoredWith = {} } = acceptedBy(fields);
  const ignored = Object.entries(ignoredWith).flatMap(([name, unread]) =>
    Boolean(fields.setting(name).value) === fields.entry?.defaults?.[name] ? [] : unread,
  );
  for (const [name, also] of Object.entries(activations).filter(([name]) => !ignored.includes(name))) {
    const { key, stated } = fields.setting(name);
    const known = [...commonConfig().activations, ...also];
    for (const refusal of unknownName(key, stated, 'activation', known)) yield { ...refusal, reading: name };
  }
  for (const [name, known] of Object.entries({ ...commonConfig().choices, ...choices })) {
    const { key, stated } = fields.setting(name);
    for (const refusal of unknownName(key, stated, 'choice', known)) yield { ...refusal, when: 'strict' };
  }
  const { key, stated } = fields.setting('layer_types');
  if (layerTypes?.also && Array.isArray(stated)) {
    const known = [...commonConfig().layerTypes, ...layerTypes.also];
    const first = stated.findIndex((name) => !known.includes(name));
    yield* unknownName([...key, first], stated[first], 'kind of layer', known);
  }
  yield* dtypeRefusals(fields);
  yield* labelRefusals(fields);
}

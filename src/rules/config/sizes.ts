import type { Multiple } from '../../data/entry.js';
import type { Fields } from '../../data/fields.js';
import { safeFix, unsafeFix } from '../../engine/check.js';
import type { JsonPath } from '../../formats/json/json.js';
import { count } from '../../util/words.js';
import { setTo } from '../edits.js';
import { resizedLayers } from '../tensors/cause-fix.js';
import { acceptedBy, keyText, type Refusal } from './accepted.js';

interface Size {
  readonly key: JsonPath;
  readonly value: number;
  readonly isStated: boolean;
  /** Such as "vocab_size (32000 by default)". */
  readonly text: string;
}

function sizeOf(fields: Fields, name: string): Size | undefined {
  const { key, stated, value } = fields.setting(name);
  if (typeof value !== 'number' || !Number.isSafeInteger(value) || (stated ?? value) !== value) return undefined;
  const isStated = stated === value;
  return { key, value, isStated, text: `${keyText(key)} (${value}${isStated ? '' : ' by default'})` };
}

function* mismatch(fields: Fields, { field, of, unless = [], inUse }: Multiple): Iterable<Refusal> {
  const [whole, part] = [sizeOf(fields, field), sizeOf(fields, of)];
  if (!whole || !part || whole.value % part.value === 0) return;
  if (unless.some((name) => fields.setting(name).stated !== undefined)) return;
  // transformers 4 builds and saves such a model when it is told the size of a head.
  const hasHeadSize = typeof fields.setting('head_dim').stated === 'number';
  yield {
    reading: of,
    about: part.key,
    key: (part.isStated ? part : whole).key,
    message: `${part.text} does not divide ${whole.text}`,
    help: `restore ${keyText(part.key)} and ${keyText(whole.key)} from the source model`,
    when: inUse ? 'use' : hasHeadSize ? 'strict' : undefined,
    skewsShapes: !inUse,
    restsOnDefault: inUse && !part.isStated,
  };
}

function* layerCount(fields: Fields, field: string): Iterable<Refusal> {
  const { key, stated } = fields.setting('layer_types');
  const layers = sizeOf(fields, field);
  if (!Array.isArray(stated) || !layers || stated.length === layers.value) return;
  yield {
    key,
    message: `${keyText(key)} has ${count(stated.length, 'entry', 'entries')}, which is not ${layers.text}`,
    help: 'give it one entry for each layer that the weights hold: after pruning, those of the layers that were kept',
    fix({ config, fitsTensors }) {
      const resized = fitsTensors && resizedLayers(stated, layers.value);
      return resized ? setTo(resized.length < stated.length ? safeFix : unsafeFix, config, key, resized) : undefined;
    },
  };
}

function* padId(fields: Fields, field: string): Iterable<Refusal> {
  const [id, rows] = [sizeOf(fields, 'pad_token_id'), sizeOf(fields, field)];
  if (!id || !rows || rows.value < 1 || (id.value < rows.value && id.value >= -rows.value)) return;
  yield {
    reading: 'pad_token_id',
    about: id.key,
    key: (id.isStated ? id : rows).key,
    message: `${id.text} is outside the embedding, which has ${rows.text} rows`,
    help: `set pad_token_id to a token below ${rows.value}; after adding a pad token, resize the embeddings and save again`,
    fix: ({ config, fitsTensors, padId: own = Infinity }) =>
      fitsTensors && own < rows.value ? setTo(unsafeFix, config, id.key, own) : undefined,
  };
}

/** Sizes that must fit each other. */
export function* sizeRefusals(fields: Fields): Iterable<Refusal> {
  const { multiples = [], layerTypes, padRows } = acceptedBy(fields);
  // Each layer may then have other sizes than those at the top.
  if (!fields.setting('per_layer_config').stated) for (const multiple of multiples) yield* mismatch(fields, multiple);
  if (layerTypes?.count) yield* layerCount(fields, layerTypes.count);
  if (padRows) yield* padId(fields, padRows);
}

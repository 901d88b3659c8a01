import { memberOf } from '../../data/entry.js';
import { ggufNames } from '../../data/gguf.js';
import type { Change, Outline } from '../../engine/diff-types.js';
import type { SomeFacts } from '../../facts/checkpoint.js';
import type { JsonObject } from '../../formats/json/json.js';
import type { List } from '../../formats/weights/format.js';
import { GgufModel } from '../../formats/weights/gguf/model.js';
import { groupBy, maxBy, sumOf } from '../../util/collections.js';
import { count } from '../../util/words.js';
import { settingChanges } from './config-changes.js';

/** These have lines of their own, or change with every run of the quantizer. */
const NOISE = /^(split|quantize)\.|^general\.(architecture|file_type|quantization_version)$/;
const PLAIN_TYPE = /^(B?F|I)\d+$/;

const keysOf = ({ files }: SomeFacts) => files?.shards[0]?.header?.keys;

/** The file type, such as Q4_K_M, names the mix. Without one, the quantized type with the most bytes stands for it. */
function schemeOf(model: GgufModel, { headers = [] }: SomeFacts): string {
  const quantized = headers.flatMap(({ header }) => header.layouts).filter(({ dtype }) => !PLAIN_TYPE.test(dtype));
  const byType = groupBy(quantized, ({ dtype }) => dtype);
  const [main] = maxBy(byType, ([, layouts]) => sumOf(layouts, ({ bytes }) => bytes)) ?? [];
  if (!main) return 'none';
  const stated = memberOf(ggufNames().fileTypes, String(model.keys.get('general.file_type')?.value));
  return stated && !PLAIN_TYPE.test(stated) ? stated : main;
}

/** What a GGUF model says of itself, in place of a config. */
export function ggufOutline(facts: SomeFacts): Partial<Outline> | undefined {
  const keys = keysOf(facts);
  if (!keys) return undefined;
  const model = new GgufModel(keys);
  return {
    architecture: model.architecture || undefined,
    scheme: facts.tensors && schemeOf(model, facts),
    experts: model.numbers('expert_count')[0] || undefined,
    vocabulary: model.tokens?.length,
  };
}

/** A long list is compared by its hash. */
const listSetting = ({ items, length, hash }: List): unknown =>
  items ?? `${count(length, 'item')}, hash ${hash?.slice(0, 8)}`;

function settingsOf(facts: SomeFacts): JsonObject | undefined {
  const keys = keysOf(facts);
  return keys && Object.fromEntries([...keys].map(([key, { value, list }]) => [key, list ? listSetting(list) : value]));
}

export function* ggufKeyChanges(old: SomeFacts, fresh: SomeFacts): Iterable<Change> {
  const [before, after] = [old, fresh].map(settingsOf);
  if (before && after) yield* settingChanges('config', 'key', before, after, NOISE);
}

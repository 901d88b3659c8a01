import { type FileEdit, type Fix, setKey, unsafeFix } from '../../engine/check.js';
import type { Cause, FieldCause } from '../../expect/comparison.js';
import type { Config } from '../../facts/checkpoint.js';
import { asObject, isObject, type JsonObject } from '../../formats/json/json.js';
import { causeAdvice, perLayerLists } from './wording.js';

/** Which layers were dropped or added is unknown, so only a list of like layers is cut, and only of plain ones grown. */
export function resizedLayers(items: readonly unknown[], length: number): unknown[] | undefined {
  const [first] = items;
  const isKnown = items.every((item) => item === first) && (length < items.length || first === 'full_attention');
  return isKnown ? Array.from({ length }, () => first) : undefined;
}

/** Labels that someone named cannot be made up. */
function labelEdits(config: Config, { key, stated }: FieldCause['setting'], wanted: JsonObject): FileEdit[] {
  if (!Object.values(asObject(stated) ?? {}).every((label) => /^LABEL_\d+$/.test(String(label)))) return [];
  const ids = Object.fromEntries(Object.values(wanted).map((label, id) => [label, id]));
  return [setKey(config, key, wanted), setKey(config, [...key.slice(0, -1), 'label2id'], ids)];
}

function fieldEdits(config: Config, { setting, wanted }: FieldCause): FileEdit[] {
  const { key } = setting;
  if (isObject(wanted)) return key.at(-1) === 'id2label' ? labelEdits(config, setting, wanted) : [];
  const edits = [setKey(config, key, wanted)];
  for (const [name, items] of typeof wanted === 'number' ? perLayerLists(config, setting) : []) {
    const resized = resizedLayers(items, wanted as number);
    if (!resized) return [];
    edits.push(setKey(config, [...key.slice(0, -1), name], resized));
  }
  return edits;
}

/** Takes the tensors over the config, where the files settle the cause. */
export function causeFix(config: Config, cause: Cause | undefined): Fix | undefined {
  if (!cause?.isSettled) return undefined;
  const edits =
    cause.code === 'field'
      ? fieldEdits(config, cause)
      : [
          setKey(config, ['model_type'], cause.fits[0]?.type),
          setKey(config, ['architectures'], [cause.fits[0]?.className]),
        ];
  return edits.length ? unsafeFix(causeAdvice(config, cause), ...edits) : undefined;
}

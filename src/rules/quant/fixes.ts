// A packed weight that has lost its scales looks plain by its name, so these fixes go by the headers.
import { type Fix, setKey, unsafeFix } from '../../engine/check.js';
import { asStrings, type JsonPath } from '../../formats/json/json.js';
import type { Parameter, Tensors } from '../../tensors/model.js';
import { moduleName, plainTensor } from '../../tensors/parameters.js';
import { hasFloatPayload } from '../../tensors/quant/members.js';
import type { Quantization } from '../../tensors/quant/types.js';
import { nameList } from '../../util/ranges.js';
import { list, quoted } from '../../util/words.js';
import { type File, removal } from '../edits.js';

/** bitsandbytes can pack four-bit values into one column of floats. */
function isFloat(parameter: Parameter): boolean {
  const shape = plainTensor(parameter)?.layout?.shape;
  return Boolean(shape && !(shape.length === 2 && shape[1] === 1)) && hasFloatPayload(parameter);
}

/** Buffers such as `position_ids` are of wide integers. */
const isBuffer = (parameter: Parameter): boolean => /^(I64|BOOL)$/.test(plainTensor(parameter)?.layout?.dtype ?? '');

/** Removes a declaration over weights that are all floats. */
export function undeclaring({ series }: Tensors, config: File, key: JsonPath): Fix | undefined {
  const isPlain = series.every(({ parameters }) => parameters.every((one) => isFloat(one) || isBuffer(one)));
  return series.length && isPlain ? removal(unsafeFix, config, key) : undefined;
}

/** Adds entries to the list that keeps these modules in float. */
export function excluding(
  { file, key, settings }: Quantization,
  field: string,
  floats: readonly Parameter[],
  entries: readonly string[],
): Fix | undefined {
  const listed = settings[field] ?? [];
  if (!Array.isArray(listed) || !floats.every(isFloat)) return undefined;
  const edit = setKey({ path: file }, [...key, field], [...listed, ...entries]);
  return unsafeFix(`add ${nameList(entries, 6)} to ${field}`, edit);
}

/** Takes packed modules off that list, where it names each of them. */
export function including(
  { file, key, settings }: Quantization,
  field: string,
  packed: readonly Parameter[],
): Fix | undefined {
  const names = new Set(packed.map(moduleName));
  const nameIn = (entry: string): string => entry.replace(/\*$/, '');
  const listed = asStrings(settings[field]);
  const wrong = listed.filter((entry) => names.has(nameIn(entry)));
  if (new Set(wrong.map(nameIn)).size < names.size) return undefined;
  const edit = setKey(
    { path: file },
    [...key, field],
    listed.filter((entry) => !names.has(nameIn(entry))),
  );
  return unsafeFix(`take ${list(wrong.map(quoted))} out of ${field}`, edit);
}

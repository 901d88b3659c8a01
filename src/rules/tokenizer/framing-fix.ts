import { type Fix, unsafeFix } from '../../engine/check.js';
import type { JsonPath } from '../../formats/json/json.js';
import { type File, setTo } from '../edits.js';

/** Gives a token of the post-processor its id. `cls` and `sep` are pairs of a text and an id. */
export const framingFix = (file: File, key: JsonPath, id: unknown): Fix =>
  setTo(unsafeFix, file, typeof key.at(-1) === 'number' ? key : [...key, 1], id);

import { type Fix, setKey, unsafeFix } from '../../engine/check.js';
import type { AdaptedModule } from '../../expect/adapter-modules.js';
import type { AdapterConfig } from '../../formats/adapter.js';
import { unique } from '../../util/collections.js';
import { list, shorten } from '../../util/words.js';
import { setTo } from '../edits.js';

/** A last part such as `dense` or `0` is that of other modules too, so those go by their path in the layer. */
const entryFor = ({ name }: AdaptedModule): string => /[^.]+_proj$/.exec(name)?.[0] ?? name.replace(/^.*?\.\d+\./, '');

/** Makes a field take in the modules that it leaves out. `all` are those that have tensors. */
export function targetsFix(
  config: AdapterConfig,
  field: string,
  omitted: AdaptedModule[],
  all: readonly AdaptedModule[],
): Fix | undefined {
  const { targets, layers = [] } = config;
  if (field === 'layers_to_transform') {
    const numbers = omitted.map(({ name }) => Number(/\.(\d+)\./.exec(name)?.[1]));
    const wanted = unique([...layers, ...numbers]).sort((a, b) => a - b);
    return numbers.every(Number.isInteger) ? setTo(unsafeFix, config, [field], wanted) : undefined;
  }
  const excluded = config.value.exclude_modules;
  if (field === 'exclude_modules' && Array.isArray(excluded)) {
    const kept = excluded.filter((entry) => !omitted.some(({ name }) => `.${name}`.endsWith(`.${entry}`)));
    return setTo(unsafeFix, config, [field], kept.length ? kept : null);
  }
  if (field !== 'target_modules') return undefined;
  const isList = typeof targets === 'object';
  const entries = unique((isList ? omitted : all).map(entryFor));
  const names = list(entries.map((entry) => shorten(entry, 40)));
  return isList
    ? unsafeFix(`add ${names} to ${field}`, setKey(config, [field], [...targets, ...entries]))
    : unsafeFix(`make ${field} a list of ${names}`, setKey(config, [field], entries));
}

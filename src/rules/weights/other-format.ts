import type { Fix } from '../../engine/check.js';
import type { Facts, SomeFacts } from '../../facts/checkpoint.js';
import { readIndexName, readWeightName } from '../../facts/file-names.js';
import { namesOf } from '../../util/collections.js';
import { nameOf } from '../../util/paths.js';
import { renameFiles, renameShardsIn } from '../renames.js';

const asSafetensors = (name: string): string =>
  name.replace(/^pytorch_model/, 'model').replace(/\.bin\b/, '.safetensors');
const asPickle = (name: string): string => name.replace(/^model/, 'pytorch_model').replace(/\.safetensors\b/, '.bin');

/** Gives weights that are all of the other format that format's names. */
export function formatFix({
  checkpoint,
  files,
  indexFile,
}: Pick<SomeFacts, 'checkpoint' | 'indexFile'> & Pick<Facts, 'files'>): Fix | undefined {
  const { format, loader, folder, path } = checkpoint;
  const isBin = format === 'torch';
  const isOther = isBin ? /safetensors/ : /torch\.save/;
  const isAllOther = files.shards.every(({ cause }) => cause?.code === 'other-format' && isOther.test(cause.found));
  const isNamed = readIndexName(nameOf(path)) ?? readWeightName(nameOf(path));
  if (!isAllOther || !isNamed || loader === 'other' || files.substitutes.length) return undefined;
  if (indexFile && indexFile.json?.problems.length !== 0) return undefined;
  const renamed = isBin ? asSafetensors : asPickle;
  const pairs = namesOf([...files.shards, ...(indexFile ? [indexFile] : [])]).map(
    (name) => [name, renamed(name)] as const,
  );
  const fix = renameFiles(folder, ...pairs);
  return {
    ...fix,
    // Under its own name a pickle is loaded, and whoever chose safetensors may not want that.
    safety: isBin ? 'safe' : 'unsafe',
    edits: [...(indexFile ? [renameShardsIn(indexFile, new Map(pairs))] : []), ...fix.edits],
  };
}

// What the rules about values and hashes share.

import type { Location } from '../../engine/report.js';
import type { Checkpoint, SomeFacts } from '../../facts/checkpoint.js';
import type { DeepFile, DeepReading, Obstacle } from '../../facts/deep/deep.js';
import type { Unread } from '../../facts/unread.js';
import type { TensorValues } from '../../sources/scan/tally.js';
import { groupBy, namesOf } from '../../util/collections.js';
import { nameList } from '../../util/ranges.js';

const OBSTACLES: Readonly<Record<Obstacle, string>> = {
  pointer: 'behind an LFS pointer, with no object in the local store; run `git lfs pull`',
  'stand-in': 'the content is kept elsewhere; fetch it',
  remote: 'on the Hub, and weights are never downloaded; lint a local copy',
  'large-blob': 'over 100 MB and stored in git itself; lint the work tree',
  damaged: 'damaged or unreadable',
  absent: 'absent',
};

export const hasValues = ({ format }: Checkpoint): boolean => format !== 'none';

export const scannedTensors = ({ files }: DeepReading): TensorValues[] =>
  files.flatMap((file) => file.scan?.tensors ?? []);

/** The tensor's line in the index or, with none, its file. */
export const placeOf = ({ name, path }: TensorValues, { tensors }: SomeFacts): Location =>
  tensors?.byName.get(name)?.listedIn ? { tensor: name } : { file: path };

/** One line for each reason that files were not read. */
export function* unreadFiles(what: string, files: readonly DeepFile[]): Iterable<Unread> {
  for (const [obstacle, some] of groupBy(files, (file) => file.obstacle))
    if (obstacle) yield { unread: `the ${what} of ${nameList(namesOf(some), 2)}: ${OBSTACLES[obstacle]}` };
}

/** The weights whose values were not looked at. */
export function* unreadValues({ files }: DeepReading, { headers = [] }: SomeFacts): Iterable<Unread> {
  const shards = files.filter(({ isShard }) => isShard);
  yield* unreadFiles('values', shards);
  const headerOf = new Map(headers.map(({ name, header }) => [name, header]));
  const read = shards.filter(({ obstacle }) => !obstacle);
  const opaque = read.filter(({ scan }) => !scan?.tensors.length).filter(({ name }) => !headerOf.has(name));
  if (opaque.length)
    yield {
      unread: `the values of ${nameList(namesOf(opaque), 2)}: only safetensors, PyTorch and GGUF files are read`,
    };
  const leftOut = read.flatMap(({ name, scan }) => {
    const scanned = new Set(namesOf(scan?.tensors ?? []));
    const { names = [], layouts = [] } = headerOf.get(name) ?? {};
    return names.filter((tensor, i) => !scanned.has(tensor) && !layouts[i]?.shape.includes(0));
  });
  if (leftOut.length)
    yield { unread: `the values of ${nameList(leftOut, 2)}: of an unknown dtype, or not stored in one piece` };
}

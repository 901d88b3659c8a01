import { loadsWrong } from '../../engine/problem.js';
import type { Location } from '../../engine/report.js';
import type { Checkpoint, SomeFacts } from '../../facts/checkpoint.js';
import type { Context } from '../../facts/context.js';
import { deepReading } from '../../facts/deep/deep.js';
import type { DeepFile, Obstacle } from '../../facts/deep/types.js';
import type { Unread } from '../../facts/unread.js';
import type { TensorValues } from '../../sources/scan/tally.js';
import type { Tensors } from '../../tensors/model.js';
import { groupBy, namesOf } from '../../util/collections.js';
import { nameList } from '../../util/ranges.js';
import { holesIn } from './holes.js';
import { zeroedValues } from './rules.js';

const OBSTACLES: Readonly<Record<Obstacle, string>> = {
  'lfs-pointer': 'behind an LFS pointer, with no object in the local store; run `git lfs pull`',
  'other-pointer': 'the content is kept elsewhere; fetch it',
  remote: 'on the Hub, and weights are never downloaded; lint a local copy',
  'large-blob': 'over 100 MB and stored in git itself; lint the work tree',
  damaged: 'damaged or unreadable',
  absent: 'absent',
};

export const hasValues = ({ format }: Checkpoint): boolean => format !== 'none';

/** The tensor's line in the index or, with none, its file. */
export const placeOf = ({ name, path }: TensorValues, tensors?: Tensors): Location =>
  tensors?.byName.get(name)?.listedIn ? { tensor: name } : { file: path };

/** One line for each reason that files were not read. */
export function* unreadFiles(what: string, files: readonly DeepFile[]): Iterable<Unread> {
  for (const [obstacle, some] of groupBy(files, (file) => file.obstacle))
    if (obstacle) yield { what: `the ${what} of ${nameList(namesOf(some), 2)}`, unread: OBSTACLES[obstacle] };
}

/** The weights whose values were not looked at. */
function* unreadValues(files: readonly DeepFile[], { headers = [] }: SomeFacts): Iterable<Unread> {
  const shards = files.filter(({ isShard }) => isShard);
  yield* unreadFiles('values', shards);
  const headerOf = new Map(headers.map(({ name, header }) => [name, header]));
  const read = shards.filter(({ obstacle }) => !obstacle);
  const opaque = read.filter(({ scan }) => !scan?.tensors.length).filter(({ name }) => !headerOf.has(name));
  if (opaque.length)
    yield {
      what: `the values of ${nameList(namesOf(opaque), 2)}`,
      unread: 'only safetensors, PyTorch and GGUF files are read',
    };
  const leftOut = read.flatMap(({ name, scan }) => {
    const scanned = new Set(namesOf(scan?.tensors ?? []));
    const { names = [], layouts = [] } = headerOf.get(name) ?? {};
    return names.filter((tensor, i) => !scanned.has(tensor) && !layouts[i]?.shape.includes(0));
  });
  if (leftOut.length)
    yield { what: `the values of ${nameList(leftOut, 2)}`, unread: 'of an unknown dtype, or not stored in one piece' };
}

/** What `--deep` found in the tensors, and which of them it could not read. */
export async function scannedValues({ ask, facts }: Context) {
  const { files } = (await ask(deepReading)) ?? {};
  return files && { scanned: files.flatMap(({ scan }) => scan?.tensors ?? []), skips: [...unreadValues(files, facts)] };
}

/** The holes of each file. `intact` leaves out the tensors that a certain hole touches, which need no second finding. */
async function scannedZeros({ ask }: Context) {
  const [deep, values] = [await ask(deepReading), await ask(scannedValues)];
  if (!deep || !values) return undefined;
  const holes = new Map(deep.files.map((file) => [file, file.scan ? holesIn(file.scan) : []]));
  const inHoles = new Set(
    [...holes.values()].flat().flatMap(({ tensors, isCertain }) => (isCertain ? namesOf(tensors) : [])),
  );
  return { holes, intact: values.scanned.filter(({ name }) => !inHoles.has(name)), skips: values.skips };
}

/** What the checks of zeroed-values share. */
export const zerosCheck = {
  rule: zeroedValues,
  impacts: [loadsWrong('any')],
  appliesTo: hasValues,
  needs: { zeros: scannedZeros },
};

import { type Description, defineFolderCheck, fails, type Outcome } from '../../engine/check.js';
import type { Checkpoint, StoredFile } from '../../facts/checkpoint.js';
import { type DataFile, type OnnxGraph, onnxFiles } from '../../facts/onnx.js';
import { unreadFile } from '../../facts/unread.js';
import type { ExternalTensor } from '../../formats/onnx/onnx.js';
import { unsafeShardName } from '../../formats/shard-index.js';
import { maxBy } from '../../util/collections.js';
import { folderOf, nameOf } from '../../util/paths.js';
import { nameList } from '../../util/ranges.js';
import { agree, count, digits, quoted, shorten } from '../../util/words.js';
import { renameFiles } from '../renames.js';
import { onnxImpacts, unusable } from './files.js';
import { invalidOnnx } from './rules.js';

const SAVE_AGAIN = 'export it again, or save it with onnx.save(…, save_as_external_data=True, location=NAME)';

const isCount = (text = '0'): boolean => /^\+?\d+$/.test(text);

/** A length of 0 is as good as none. */
const lengthOf = ({ length, bytes = 0 }: ExternalTensor): number => Number(length ?? 0) || bytes;

/** Continues "gives the tensor". */
function entryFault(tensor: ExternalTensor): string | undefined {
  const { location, offset, length, bytes } = tensor;
  if (!location) return 'no location for its external data';
  if (!isCount(offset)) return `the offset ${quoted(offset)}`;
  if (!isCount(length)) return `the length ${quoted(length)}`;
  if (bytes === undefined || lengthOf(tensor) === bytes) return undefined;
  return `${count(lengthOf(tensor), 'byte')} of external data, where its shape needs ${digits(bytes)}`;
}

function neededOf({ tensors }: DataFile): number {
  const ends = tensors.filter((one) => !entryFault(one)).map((one) => Number(one.offset ?? 0) + lengthOf(one));
  return maxBy(ends, (end) => end) ?? 0;
}

function absent(graph: OnnxGraph, data: readonly [DataFile, ...DataFile[]], spare: readonly StoredFile[]): Description {
  const names = data.map(({ file }) => file.name);
  const share = `${digits(data.flatMap(({ tensors }) => tensors).length)} of its ${count(graph.model?.external.length ?? 0, 'external tensor')}`;
  const renamed = names.length === 1 && spare.find(({ size }) => size === neededOf(data[0]));
  return {
    message: `keeps ${share} in ${nameList(names)}, which ${agree(names.length, 'does', 'do')} not exist`,
    help: renamed
      ? `the name is stored in the graph, so rename ${renamed.name} to ${nameList(names)}`
      : `add ${nameList(names)} from the same export, or export it again`,
    lacks: names,
    // Only its size says that it is this graph's.
    ...(renamed && {
      fix: {
        ...renameFiles(folderOf(renamed.path), [nameOf(renamed.path), nameOf(data[0].file.path)]),
        safety: 'unsafe',
      },
    }),
  };
}

/** The message continues the name of the graph. */
function dataFault(data: DataFile, checkpoint: Checkpoint): Description | undefined {
  const { name, state, size } = data.file;
  const keeps = `keeps its weights in ${shorten(name, 160)}, which`;
  if (state === 'refused') return { message: `${keeps} ${unsafeShardName(name)}`, help: SAVE_AGAIN };
  const needed = neededOf(data);
  const fault = needed ? unusable(data.file, checkpoint) : undefined;
  if (fault) return { ...fault, message: `${keeps} ${fault.message}` };
  if (size === undefined || size >= needed) return undefined;
  return {
    message: `${keeps} has ${digits(size)} of the ${count(needed, 'byte')} that they need`,
    help: 'it is cut short or from another export: copy or download both files again',
  };
}

function* outcomesOf(graph: OnnxGraph, spare: readonly StoredFile[], checkpoint: Checkpoint): Iterable<Outcome> {
  const { file, model, data } = graph;
  const problem = (kind: string, description: Description): Outcome => ({
    ...description,
    subject: `${file.name} ${kind}`,
    impacts: onnxImpacts(checkpoint),
    message: `${file.name} ${description.message}, so ONNX Runtime refuses it`,
    at: { file: file.path },
  });
  const wrong = model?.external.find(entryFault);
  if (wrong)
    yield problem('entry', { message: `gives ${shorten(wrong.name, 80)} ${entryFault(wrong)}`, help: SAVE_AGAIN });
  const [lost, ...otherLost] = data.filter((one) => one.file.state === 'absent');
  if (lost && checkpoint.require === 'index') yield { unread: 'only the index is required, and it is not here' };
  else if (lost) {
    const items = [lost, ...otherLost].map((one) => one.file.name);
    yield problem('absent data', { ...absent(graph, [lost, ...otherLost], spare), items });
  }
  // Old exporters write a file for each tensor, and the first stands for the rest.
  const [fault] = data.flatMap((one) => dataFault(one, checkpoint) ?? []);
  if (fault) yield problem('data', fault);
  const withheld = data.find((one) => one.file.isWithheld);
  if (withheld) yield unreadFile(withheld.file);
}

export const onnxExternalData = defineFolderCheck({
  rule: invalidOnnx,
  what: 'the external data of ONNX graphs',
  impacts: [fails('any')],
  needs: { onnxFiles },
  *run({ checkpoint, onnxFiles: { graphs, spareData } }) {
    for (const graph of graphs) yield* outcomesOf(graph, spareData, checkpoint);
  },
});

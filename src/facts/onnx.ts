import { posix } from 'node:path';
import pMap from 'p-map';
import { LIMITS } from '../formats/limits.js';
import type { ExternalTensor, OnnxModel } from '../formats/onnx/onnx.js';
import { groupBy, unique } from '../util/collections.js';
import type { StoredFile } from './checkpoint.js';
import type { Fact } from './context.js';
import type { ModelFolder } from './model-folder.js';
import { roleOf, withoutDvc } from './roles.js';
import { fromLock, type Opened, openFiles } from './stored-files.js';
import { isOnnx } from './weightless.js';

const CONCURRENT_READS = 8;

/** A file that a graph names, with the tensors that it puts there. */
export interface DataFile {
  readonly file: StoredFile;
  readonly tensors: readonly ExternalTensor[];
}

export interface OnnxGraph {
  readonly file: StoredFile;
  /** Undefined where the content could not be had. */
  readonly model?: OnnxModel;
  readonly data: readonly DataFile[];
}

export interface OnnxFiles {
  readonly graphs: readonly OnnxGraph[];
  /** Files that are named like external data, and that no graph is known to use. */
  readonly spareData: readonly StoredFile[];
}

async function modelIn(folder: ModelFolder, opened: Opened): Promise<OnnxModel | undefined> {
  const { onnx, damage } = (await fromLock(folder, opened, 'onnx')) ?? {};
  const { content, ...pointer } = opened;
  if (onnx) return { ...onnx, damage };
  if (!content?.size || content.size > LIMITS.onnxBytes) return undefined;
  const { readOnnx } = await import('../formats/onnx/onnx.js');
  const model = await readOnnx(content, { isCostly: !content.diskPath });
  // Over the network only a part may be read, and the lock has all.
  return (model.unfinished && (await modelIn(folder, pointer))) || model;
}

async function readGraph(folder: ModelFolder, opened: Opened): Promise<OnnxGraph> {
  const [{ file }, model] = [opened, await modelIn(folder, opened)];
  if (!model) return { file, data: [] };
  const located = groupBy(
    model.external.filter(({ location }) => location),
    ({ location = '' }) => posix.normalize(location),
  );
  const data = await pMap(located, async ([name, tensors]) => ({ file: await folder.file(name), tensors }), {
    concurrency: CONCURRENT_READS,
  });
  return { file, model, data };
}

/** The ONNX graphs in the folder itself. A folder below, such as `onnx/`, is a checkpoint of its own. */
export const onnxFiles: Fact<OnnxFiles | undefined> = async ({ folder }) => {
  const names = unique(folder.names.map(withoutDvc));
  if (!names.some(isOnnx)) return undefined;
  const opened = await openFiles(folder, names.filter(isOnnx));
  const graphs = await pMap(opened, (one) => readGraph(folder, one), { concurrency: CONCURRENT_READS });
  const used = new Set(graphs.flatMap(({ data }) => data.map(({ file }) => file.name)));
  const spare = names.filter((name) => roleOf(name) === 'externalData' && !used.has(name));
  return { graphs, spareData: await pMap(spare, folder.file, { concurrency: CONCURRENT_READS }) };
};

import { getOrInsert, sumOf } from '../../util/collections.js';
import type { Fact } from '../context.js';
import type { DeepTotals } from './progress.js';
import type { DeepFile, DeepReading } from './types.js';

/** A checkpoint is checked once for each catalogue, and must be read only once. */
const readings = new WeakMap<object, Promise<DeepReading>>();

/** The values and hashes of the data that is on this machine. Undefined unless the caller asked for them. */
export const deepReading: Fact<DeepReading | undefined> = async (context) => {
  if (!context.runContext.deep) return undefined;
  const { readDeeply } = await import('./read.js');
  return getOrInsert(readings, context.facts, () => readDeeply(context));
};

export const deepTotals: Fact<DeepTotals> = async ({ ask }) => {
  const read = (await ask(deepReading))?.files.filter(({ scan }) => scan) ?? [];
  const hashed = read.filter(({ scan }) => scan?.sha256);
  const bytesOf = (files: readonly DeepFile[]): number => sumOf(files, ({ size = 0 }) => size);
  return { filesRead: read.length, bytesRead: bytesOf(read), filesHashed: hashed.length, bytesHashed: bytesOf(hashed) };
};

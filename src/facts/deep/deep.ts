import { sumOf } from '../../util/collections.js';
import type { Fact } from '../context.js';
import type { DeepTotals } from './progress.js';
import type { DeepFile, DeepReading } from './types.js';

/** The values and hashes of the data that is on this machine. Undefined unless the caller asked for them. */
export const deepReading: Fact<DeepReading | undefined> = async (context) =>
  context.runContext.deep ? (await import('./read.js')).readDeeply(context) : undefined;

export const deepTotals: Fact<DeepTotals> = async ({ ask }) => {
  const read = (await ask(deepReading))?.files.filter(({ scan }) => scan) ?? [];
  const hashed = read.filter(({ scan }) => scan?.sha256);
  const bytesOf = (files: readonly DeepFile[]): number => sumOf(files, ({ size = 0 }) => size);
  return { filesRead: read.length, bytesRead: bytesOf(read), filesHashed: hashed.length, bytesHashed: bytesOf(hashed) };
};

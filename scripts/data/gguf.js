// What llama.cpp asks of a GGUF file. scripts/data/gguf/ learns it.
import { askPython, readData } from '../environments.js';

const SHARED = ['names', 'templates'];

export function architectures() {
  const { features } = readData('loaders/llama.cpp.json');
  return features.architecture.flatMap(({ before, names }) => (before ? [] : names));
}

export const ggufTableNames = () => [...SHARED, ...architectures()];

/** The tables of these names, each with its path. An architecture has a row for each key and each tensor. */
export const ggufTables = (names) =>
  askPython(['llama.cpp'], 'data.gguf', names).map((table, i) =>
    SHARED.includes(names[i]) ? [names[i], table] : [`architectures/${names[i]}`, table],
  );

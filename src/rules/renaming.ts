import type { FileEdit } from '../engine/check.js';
import type { Fact } from '../facts/context.js';

/** The edits that rename tensors in the shards and in the index. Absent for weights other than safetensors. */
export const renaming: Fact<((nameOf: (tensor: string) => string) => FileEdit[]) | undefined> = ({ facts }) => {
  const { checkpoint, files, index, indexFile } = facts;
  if (checkpoint.format !== 'safetensors' || !files) return undefined;
  return (nameOf) => [
    ...files.shards.map(({ path }): FileEdit => ({ op: 'rename-tensors', file: path, nameOf })),
    ...(index && indexFile ? [{ op: 'rename-keys', file: indexFile.path, key: ['weight_map'], nameOf } as const] : []),
  ];
};

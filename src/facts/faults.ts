import { byteSize, shorten } from '../util/words.js';
import type { FileFault, StoredFile } from './checkpoint.js';

const STATES = {
  dangling: 'is a dangling symlink',
  outside: 'is a symlink that leaves the repository',
  loop: 'is a symlink in a loop',
  folder: 'is a folder',
  lost: 'is an LFS pointer whose object is not on the server',
};

/** What is true of every file with such a fault. It continues a sentence that starts with a file's name. */
export function faultText(fault: FileFault): string {
  if (fault.code === 'unreadable') return fault.cause;
  if (fault.code === 'too-large') return `is ${byteSize(fault.size)}, past the limit of ${byteSize(fault.maxBytes)}`;
  return STATES[fault.code];
}

export const faulty = (fault: FileFault): Pick<StoredFile, 'fault' | 'problem'> => ({
  fault,
  problem: faultText(fault) + ('target' in fault ? ` (to ${shorten(fault.target, 160)})` : ''),
});

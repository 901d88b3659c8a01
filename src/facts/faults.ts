import { describeDamage } from '../formats/weights/damage.js';
import { byteSize, shorten } from '../util/words.js';
import type { FileFault, Shard } from './checkpoint.js';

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

/** The same of one file, with where its link leads. */
export const fileFaultText = (fault: FileFault): string =>
  faultText(fault) + ('target' in fault ? ` (to ${shorten(fault.target, 160)})` : '');

/** Why a file of weights is of no use, if it is damaged or cannot be had. */
export const refusalText = ({ cause, fault }: Pick<Shard, 'cause' | 'fault'>): string | undefined =>
  cause ? describeDamage(cause) : fault && fileFaultText(fault);

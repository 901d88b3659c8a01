import { type Description, fails, type Impact, POLICY } from '../../engine/check.js';
import type { Checkpoint, StoredFile } from '../../facts/checkpoint.js';
import { fileFaultText } from '../../facts/faults.js';
import { fetchAdvice } from '../advice.js';

/** Beside weights of another format it is still an error, but their loaders never open it. */
export const onnxImpacts = ({ format }: Checkpoint): Impact[] => [format === 'none' ? fails('any') : POLICY];

/** Why a file that is there is of no use, whatever it should hold. The message continues its name. */
export function unusable({ size, standIn, fault }: StoredFile, { require }: Checkpoint): Description | undefined {
  const help = 'put the real file in its place';
  // An object that was never pushed has a rule of its own.
  if (fault && fault.code !== 'lost') return { message: fileFaultText(fault), help };
  if (size === 0) return { message: 'is empty', help };
  if (standIn && require === 'weights')
    return { message: `is a ${standIn} pointer, not the weights`, help: fetchAdvice(standIn) };
  return undefined;
}

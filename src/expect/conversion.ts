import type { Fact } from '../facts/context.js';
import { isMlx } from './allowances.js';

/**
 * The weights were converted for another runtime. Converters copy the JSON files at the top of a folder, and leave
 * behind the code and the subfolders that those name.
 */
export const isConverted: Fact<boolean> = ({ ref, facts }) => ref.otherWeights !== undefined || isMlx(facts);

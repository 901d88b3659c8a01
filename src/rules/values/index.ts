import { checksumLines } from './checksum-lines.js';
import { fileHashes } from './file-hashes.js';
import { nonFinite } from './non-finite.js';
import { zeroRuns } from './zero-runs.js';
import { zeroScales } from './zero-scales.js';
import { zeroTensors } from './zero-tensors.js';

export const checks = [fileHashes, checksumLines, nonFinite, zeroRuns, zeroTensors, zeroScales];

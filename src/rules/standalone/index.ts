import { factors } from './factors.js';
import { loraMetadata } from './lora-metadata.js';
import { loraNames } from './lora-names.js';
import { mlxAdapter } from './mlx-adapter.js';
import { singleFileParts } from './single-file.js';

export const checks = [factors, loraNames, loraMetadata, mlxAdapter, singleFileParts];

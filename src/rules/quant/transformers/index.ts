import { compressedSettings } from './compressed-settings.js';
import { quantizedEmbeddings } from './embeddings.js';
import { quantizedExperts } from './experts.js';
import { raggedGroups } from './ragged-groups.js';
import { refusedSettings } from './refused-settings.js';
import { selectedModules } from './selected-modules.js';
import { torchaoMetadata } from './torchao.js';
import { unreadSettings } from './unread-settings.js';

export const checks = [
  refusedSettings,
  compressedSettings,
  unreadSettings,
  selectedModules,
  quantizedEmbeddings,
  quantizedExperts,
  raggedGroups,
  torchaoMetadata,
];

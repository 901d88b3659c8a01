import type { AdaptedModule } from '../../expect/adapter-modules.js';
import { namesOf } from '../../util/collections.js';
import { nameList } from '../../util/ranges.js';

export const SAVE_AGAIN = 'save the adapter again with save_pretrained()';
export const RESTORE_CONFIG = 'restore the adapter_config.json that was saved with these weights';
export const USE_ITS_BASE = 'set base_model_name_or_path to the model that the adapter was trained on';

export const modulesText = (modules: readonly AdaptedModule[]): string => nameList(namesOf(modules), 2);

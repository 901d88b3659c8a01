import { defineCheck, fails } from '../../engine/check.js';
import type { Fact } from '../../facts/context.js';
import { isInPipeline } from '../../facts/gather.js';
import { roleOf } from '../../facts/roles.js';
import { objectIn } from '../../formats/json/json.js';
import { ADAPTER_CONFIG } from '../../loaders/peft.js';
import { nameOf } from '../../util/paths.js';
import { renameFiles } from '../renames.js';
import { missingShard } from './rules.js';

/** Names that look like a loader's, and so make a checkpoint, though the config beside them is for another. */
const FOREIGN = /^(model|pytorch_model|diffusion_pytorch_model)\.safetensors$/;

/** The loader that the config is for, and the name that it looks for. */
const sought: Fact<{ loader: string; wanted: string } | undefined> = async ({ folder, ref }) => {
  const name = nameOf(ref.path);
  const isAlone = folder.names.every((other) => other === name || !['weights', 'index'].includes(roleOf(other) ?? ''));
  // The check of a pipeline's parts knows which library loads each.
  if (!FOREIGN.test(name) || !isAlone || (await isInPipeline(folder))) return undefined;
  if (!folder.names.includes('config.json')) {
    const isAdapter = folder.names.includes(ADAPTER_CONFIG) && objectIn(await folder.json(ADAPTER_CONFIG))?.peft_type;
    return isAdapter ? { loader: 'peft', wanted: 'adapter_model.safetensors' } : undefined;
  }
  const config = objectIn(await folder.json('config.json')) ?? {};
  const isOwn = config.transformers_version && !config._class_name && !config.auto_map && !config.transformers_weights;
  return isOwn && name !== 'model.safetensors' ? { loader: 'transformers', wanted: 'model.safetensors' } : undefined;
};

export const foreignNameCheck = defineCheck({
  rule: missingShard,
  what: 'the name of the weights',
  impacts: [fails('own')],
  appliesTo: ({ form, format }) => form === 'single' && format === 'safetensors',
  needs: { sought },
  *run({ checkpoint: { folder, path, require }, sought: { loader, wanted } }) {
    yield {
      subject: 'misnamed',
      // Its author's own code may open it by this name.
      unproven: require !== 'weights',
      message: `the only weights are ${nameOf(path)}, but ${loader} looks for ${wanted} or an index, and finds no weights`,
      help: `rename it to ${wanted}`,
      fix: { ...renameFiles(folder, [nameOf(path), wanted]), safety: 'unsafe', uncovers: false },
      at: { file: path },
    };
  },
});

import { Refusal } from './damage.js';
import type { Ranges, Table, WeightFormat } from './format.js';
import { safetensors } from './safetensors.js';
import { magicOf, textInPlaceOfWeights } from './wrong-format.js';

/** The names that only `torch.save` writes. CTranslate2, OpenVINO and others have `.bin` files of their own. */
const TORCH_NAME = /(^|\/)(pytorch_model|diffusion_pytorch_model|adapter_model|pytorch_lora_weights)[^/]*\.bin$/;

/** A format that we do not read has no header to check; but a web page saved under its name is small and plain to see. */
const opaque: WeightFormat = {
  readTable: async ({ size, read }) =>
    size < 1e6 ? { damage: textInPlaceOfWeights(await read(0, Math.min(size, 1024))) } : {},
};

/** The format that a name promises. An `other` that ends in `.bin` may still turn out to be PyTorch's. */
export function formatByName(name: string): 'safetensors' | 'gguf' | 'torch' | 'other' {
  if (name.endsWith('.safetensors')) return 'safetensors';
  if (name.endsWith('.gguf')) return 'gguf';
  return TORCH_NAME.test(name) ? 'torch' : 'other';
}

async function formatOf(name: string, file: Ranges): Promise<WeightFormat> {
  const format = formatByName(name);
  if (format === 'safetensors') return safetensors;
  if (format === 'gguf') return (await import('./gguf/gguf.js')).gguf;
  if (!name.endsWith('.bin')) return opaque;
  const isTorch = format === 'torch' || magicOf(await file.read(0, Math.min(file.size, 9))) === 'zip';
  return isTorch ? (await import('./torch/torch.js')).torch : opaque;
}

/** Reads the table of tensors in a weight file, in the format that its name gives. */
export async function readWeights(name: string, file: Ranges): Promise<Table> {
  try {
    return await (await formatOf(name, file)).readTable(file);
  } catch (error) {
    if (error instanceof Refusal) return { damage: error.damage };
    throw error;
  }
}

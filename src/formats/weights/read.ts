import { Refusal } from './damage.js';
import type { Ranges, Table, WeightFormat } from './format.js';
import { textInPlaceOfWeights } from './impostors.js';
import { safetensors } from './safetensors.js';

/** A format that we do not read has no header to check; but a web page saved under its name is small and plain to see. */
const opaque: WeightFormat = {
  readTable: async ({ size, read }) =>
    size < 1e6 ? { damage: textInPlaceOfWeights(await read(0, Math.min(size, 1024))) } : {},
};

const formatOf = (name: string): WeightFormat => (name.endsWith('.safetensors') ? safetensors : opaque);

/** Reads the table of tensors in a weight file, in the format that its name gives. */
export async function readWeights(name: string, file: Ranges): Promise<Table> {
  try {
    return await formatOf(name).readTable(file);
  } catch (error) {
    if (error instanceof Refusal) return { damage: error.damage };
    throw error;
  }
}

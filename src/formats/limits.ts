import { digits } from '../util/words.js';

/** Each is well above anything published. Input past one is refused before it is parsed. */
export const LIMITS = {
  indexBytes: 200_000_000,
  configBytes: 32_000_000,
  vocabularyBytes: 100_000_000,
  templateBytes: 1_000_000,
  /** For one rendering of a chat template. A step is a node, an item or 32 characters. */
  templateSteps: 100_000,
  templateDepth: 300,
  codeBytes: 4_000_000,
  /** The safetensors reader's own limit; also for a GGUF header, a pickle and a zip directory. */
  headerBytes: 100_000_000,
  /** Also the safetensors reader's. */
  nesting: 127,
  /** In one file; objects and arrays count too. */
  values: 5_000_000,
  nameLength: 1024,
  /** Between the dots or slashes of a name. */
  nameParts: 64,
  /** In one `.bin` or GGUF file. */
  tensors: 500_000,
  rank: 64,
  /** In one GGUF file. */
  keys: 100_000,
  /** A tensor takes about thirty. */
  pickleSteps: 4_000_000,
  /** The most that a protocol buffer can be. */
  onnxBytes: 2 ** 31 - 1,
  /** Of a name, a location or a shape. */
  onnxTextBytes: 65_536,
  /** Graphs in the attributes of nodes. Protocol buffers themselves stop near here. */
  onnxNesting: 32,
  /** Of a model card. Long tables of benchmark results go past it, and are slow to parse. */
  frontMatterBytes: 100_000,
  lockLines: 500_000,
  /** Of a line with a pattern of tensors. */
  lockRowLength: 65_536,
  /** In one lock, once its patterns are expanded. */
  lockTensors: 1_000_000,
  lockCharacters: 200_000_000,
  /** In one entry, with the experts of a layer counted once. Checks spend their time on these. */
  lockEntryTensors: 20_000,
} as const;

// The length alone clears every real name, so that none is split.
export const isOverlong = (name: string): boolean =>
  name.length > 2 * LIMITS.nameParts &&
  (name.length > LIMITS.nameLength || name.split(/[./]/).length > LIMITS.nameParts);

export const NAME_LIMIT = `the limit of ${digits(LIMITS.nameLength)} characters or ${LIMITS.nameParts} parts`;

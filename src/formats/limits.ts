import { digits } from '../util/words.js';

/** Each is well above anything published. Input past one is refused before it is parsed. */
export const LIMITS = {
  /** Bytes of an index. */
  indexBytes: 200_000_000,
  /** Bytes of a config, any other JSON file, the settings or a lock. */
  configBytes: 32_000_000,
  /** Bytes of a vocabulary, such as `tokenizer.json`. */
  vocabularyBytes: 100_000_000,
  /** Bytes of a chat template. */
  templateBytes: 1_000_000,
  /**
   * Steps in one rendering of a chat template, past which it is a skip. A step is a node, an item or 32 characters.
   * All the sample chats together may take ten times as many, and so may the search for a typo.
   */
  templateSteps: 100_000,
  /** Depth of calls, expressions and values in a rendering, past which it is a skip. */
  templateDepth: 300,
  /** Bytes of a Python file. */
  codeBytes: 4_000_000,
  /** Bytes of a safetensors header, as in its own reader; also of a GGUF header, a pickle and a zip directory. */
  headerBytes: 100_000_000,
  /** Levels of nesting in JSON, as in the safetensors reader. */
  nesting: 127,
  /** Values in a JSON file, objects and arrays included; items in a GGUF list; fields in an ONNX graph (a skip). */
  values: 5_000_000,
  /** Characters in a tensor's or shard's name. */
  nameLength: 1024,
  /** Parts between the dots or slashes of a name. */
  nameParts: 64,
  /** Tensors or zip entries in one `.bin` or GGUF file. */
  tensors: 500_000,
  /** Axes of a tensor in such a file. */
  rank: 64,
  /** Keys in one GGUF file. */
  keys: 100_000,
  /** Opcodes in a pickle. A tensor takes about thirty. */
  pickleSteps: 4_000_000,
  /** Bytes of an ONNX graph: the most that a protocol buffer can be. */
  onnxBytes: 2 ** 31 - 1,
  /** Bytes of a name, location or shape in an ONNX graph, past which the rest is a skip. */
  onnxTextBytes: 65_536,
  /** Depth of graphs within ONNX graphs, past which the rest is a skip. Protocol buffers stop near here too. */
  onnxNesting: 32,
  /** Bytes of a model card's front matter, past which it is a skip: long tables of results are slow to parse. */
  frontMatterBytes: 100_000,
  /** Lines in a lock. */
  lockLines: 500_000,
  /** Characters in a lock's line with a pattern of tensors. */
  lockRowLength: 65_536,
  /** Tensors in a lock, counted before its patterns are expanded. */
  lockTensors: 1_000_000,
  /** Characters in all of a lock's tensor names. */
  lockCharacters: 200_000_000,
  /** Tensors in one entry of a lock, with the experts of a layer counted once. Checks spend their time on these. */
  lockEntryTensors: 20_000,
} as const;

// The length alone clears every real name, so that none is split.
export const isOverlong = (name: string): boolean =>
  name.length > 2 * LIMITS.nameParts &&
  (name.length > LIMITS.nameLength || name.split(/[./]/).length > LIMITS.nameParts);

export const NAME_LIMIT = `the limit of ${digits(LIMITS.nameLength)} characters or ${LIMITS.nameParts} parts`;

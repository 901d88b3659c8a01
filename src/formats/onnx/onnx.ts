import { product } from '../../util/collections.js';
import { LIMITS } from '../limits.js';
import { type Damage, Refusal } from '../weights/damage.js';
import type { Ranges } from '../weights/format.js';
import { wrongFormatOf } from '../weights/wrong-format.js';
import { type Span, Unfinished, Wire } from './wire.js';

// The numbers of the fields in onnx.proto.
const MODEL = { irVersion: 1, graph: 7, opsetImport: 8 };
const GRAPH = { node: 1, initializer: 5, output: 12 };
const NODE = { input: 1, output: 2, attribute: 5 };
const ATTRIBUTE = { tensor: 5, graph: 6 };
const TENSOR = { dims: 1, dataType: 2, name: 8, externalData: 13, dataLocation: 14 };
const ENTRY = { key: 1, value: 2 };
const VALUE_NAME = 1;
const EXTERNAL = 1;

/** The bits of a value, by the number of its type. Strings have none. */
const BITS = [0, 32, 8, 8, 16, 16, 32, 64, 0, 8, 16, 64, 32, 64, 64, 128, 16, 8, 8, 8, 8, 4, 4, 4, 8];

/** @limit Tensors inside an ONNX graph that are stepped over where it is not on disk. The rest are a skip. */
const MAX_REMOTE_JUMPS = 4;
/** @limit Bytes that are read of an ONNX graph that is not on disk. The rest is a skip. */
const MAX_REMOTE_BYTES = 32_000_000;
/** Where a read is a request or a process, the walk ends at these: a graph with its weights inside costs a read a tensor. */
const FEW_READS = { jumps: MAX_REMOTE_JUMPS, bytes: MAX_REMOTE_BYTES };

/** A tensor whose values are in another file. */
export interface ExternalTensor {
  readonly name: string;
  /** These three are text in the file. */
  readonly location?: string;
  readonly offset?: string;
  readonly length?: string;
  /** By its shape, if its type is known. */
  readonly bytes?: number;
}

export interface OnnxModel {
  readonly damage?: Damage;
  /** Those that the graph uses: ONNX Runtime drops the others unread. */
  readonly external: readonly ExternalTensor[];
  /** Why there may be more of them. */
  readonly unfinished?: string;
}

class GraphWalk {
  private readonly tensors: ExternalTensor[] = [];
  private readonly used = new Set<string>();

  constructor(
    private readonly wire: Wire,
    private readonly isCostly: boolean,
  ) {}

  get external(): ExternalTensor[] {
    return this.tensors.filter(({ name }) => this.used.has(name));
  }

  async graph(span: Span, depth = 0): Promise<void> {
    const { wire } = this;
    if (depth > LIMITS.onnxNesting) throw new Unfinished('its graphs are nested past the limit');
    for await (const field of wire.fieldsOf(span)) {
      if (this.isCostly && (wire.jumps >= FEW_READS.jumps || wire.fetched > FEW_READS.bytes))
        throw new Unfinished('they lie among the weights, which would take a read each; lint a copy on disk');
      if (!field.isSized) continue;
      if (field.number === GRAPH.node) await this.node(field, depth);
      else if (field.number === GRAPH.initializer) await this.tensor(field);
      else if (field.number === GRAPH.output)
        for await (const part of wire.fieldsOf(field))
          if (part.number === VALUE_NAME) this.used.add(await wire.text(part));
    }
  }

  private async node(span: Span, depth: number): Promise<void> {
    const { wire } = this;
    let output: string | undefined;
    for await (const field of wire.fieldsOf(span)) {
      if (!field.isSized) continue;
      if (field.number === NODE.input) this.used.add(await wire.text(field));
      else if (field.number === NODE.output) output ??= await wire.text(field);
      else if (field.number === NODE.attribute) {
        for await (const part of wire.fieldsOf(field)) {
          // A constant goes by the name of its node's output.
          if (part.number === ATTRIBUTE.tensor) await this.tensor(part, output);
          else if (part.number === ATTRIBUTE.graph) await this.graph(part, depth + 1);
        }
      }
    }
  }

  private async tensor(span: Span, givenName?: string): Promise<void> {
    const { wire } = this;
    const entries = new Map<string, string>();
    const shapes: number[][] = [];
    let [name, bits, isExternal] = [givenName, 0, false];
    for await (const field of wire.fieldsOf(span)) {
      if (field.number === TENSOR.dims) shapes.push(await wire.integers(field));
      else if (field.number === TENSOR.dataType) bits = BITS[field.integer ?? 0] ?? 0;
      else if (field.number === TENSOR.name) name ??= await wire.text(field);
      else if (field.number === TENSOR.dataLocation) isExternal = field.integer === EXTERNAL;
      else if (field.number === TENSOR.externalData) entries.set(...(await this.entry(field)));
    }
    if (!isExternal) return;
    const [location, offset, length] = ['location', 'offset', 'length'].map((key) => entries.get(key));
    const bytes = Math.ceil((product(shapes.flat()) * bits) / 8);
    const isKnown = bits > 0 && Number.isSafeInteger(bytes);
    this.tensors.push({ name: name ?? '', location, offset, length, bytes: isKnown ? bytes : undefined });
  }

  private async entry(span: Span): Promise<[string, string]> {
    let [key, value] = ['', ''];
    for await (const field of this.wire.fieldsOf(span)) {
      if (field.number === ENTRY.key) key = await this.wire.text(field);
      else if (field.number === ENTRY.value) value = await this.wire.text(field);
    }
    return [key, value];
  }
}

const PARTS = [
  [MODEL.graph, 'graph'],
  [MODEL.opsetImport, 'opset_import'],
  [MODEL.irVersion, 'ir_version'],
] as const;

async function readModel(wire: Wire, size: number, isCostly: boolean): Promise<OnnxModel> {
  const walk = new GraphWalk(wire, isCostly);
  const seen = new Set<number>();
  let unfinished: string | undefined;
  const giveUp = (error: unknown): void => {
    if (!(error instanceof Unfinished)) throw error;
    unfinished ??= error.message;
  };
  try {
    for await (const field of wire.fieldsOf({ start: 0, end: size })) {
      seen.add(field.number);
      if (isCostly && wire.jumps > 2 * FEW_READS.jumps) throw new Unfinished('its fields would take a read each');
      // The fields after the graph are still walked, since they show that the file is whole.
      if (field.number === MODEL.graph) await walk.graph(field).catch(giveUp);
    }
    const [, part] = PARTS.find(([number]) => !seen.has(number)) ?? [];
    if (part) throw new Refusal({ code: 'absent-part', part });
  } catch (error) {
    giveUp(error);
  }
  return { external: walk.external, unfinished };
}

/** Walks the protocol buffer of a file that is not empty, and steps over the values of its tensors. */
export async function readOnnx(file: Ranges, { isCostly }: { isCostly: boolean }): Promise<OnnxModel> {
  const wire = new Wire(file);
  const start = await wire.bytes({ start: 0, end: Math.min(file.size, 1024) });
  try {
    return await readModel(wire, file.size, isCostly);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { external: [], damage: wrongFormatOf(start, 'an ONNX model') ?? error.damage };
  }
}

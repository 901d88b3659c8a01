// Small ONNX models for tests and examples.
import { BinaryWriter, WireType } from '@bufbuild/protobuf/wire';

/** A message of `[number, value]`, where a value is an integer, text or bytes. */
export function message(...fields) {
  const writer = new BinaryWriter();
  for (const [number, value] of fields) {
    if (typeof value === 'number') writer.tag(number, WireType.Varint).int64(value);
    else writer.tag(number, WireType.LengthDelimited).bytes(Buffer.from(value));
  }
  return Buffer.from(writer.finish());
}

/** A vector of floats. With `external`, the entries that say where its values are. */
export function onnxTensor(name, elements, external = undefined) {
  const entries = Object.entries(external ?? {}).map(([key, value]) => [13, message([1, key], [2, String(value)])]);
  const values = external ? [...entries, [14, 1]] : [[9, Buffer.alloc(4 * elements)]];
  return { name, bytes: message([1, elements], [2, 1], [8, name], ...values) };
}

/** A graph whose one node sums the tensors. No node takes those in `spare`. */
export function onnxGraph(tensors, { spare = [], nodes = [] } = {}) {
  const sum = message(...tensors.map(({ name }) => [1, name]), [2, 'sum'], [4, 'Sum']);
  const initializers = [...tensors, ...spare].map(({ bytes }) => [5, bytes]);
  return message(...[...nodes, sum].map((node) => [1, node]), ...initializers, [12, message([1, 'sum'])]);
}

export const onnxModel = (graph) => message([1, 10], [7, graph], [8, message([2, 18])]);

/** A model with two tensors of 4,096 bytes in one file of external data. `second` changes the entries of the latter. */
export const externalModel = (location = 'model.onnx_data', second = {}, options = {}) =>
  onnxModel(
    onnxGraph(
      [
        onnxTensor('first', 1024, { location, offset: 0, length: 4096 }),
        onnxTensor('second', 1024, { location, offset: 4096, length: 4096, ...second }),
      ],
      options,
    ),
  );

import { posix } from 'node:path';
import type { SomeFacts } from '../facts/checkpoint.js';
import { findSpans, lineCounter, type Span } from '../formats/json/position.js';
import { groupBy } from '../util/collections.js';
import { joinPath } from '../util/paths.js';
import type { Finding, Location } from './report.js';

type FileLocation = Extract<Location, { file: string }>;
type Position = Pick<Finding, 'file' | 'line' | 'column' | 'endColumn' | 'excerpt'>;

// An index may be one line of many megabytes.
const EXCERPT_BEFORE = 90;
const EXCERPT_LENGTH = 140;

/** Turns a tensor or a shard into a place in the index, or else into the file that there is. */
export function inFile(at: Location | undefined, { checkpoint, index, tensors, files }: SomeFacts): FileLocation {
  const file = checkpoint.path;
  if (!at) return { file };
  // A plugin may leave a field undefined, which is not the same as leaving it out.
  if ('file' in at) return 'key' in at && !at.key ? { file: at.file } : at;
  const tensor = 'tensor' in at ? tensors?.byName.get(at.tensor) : undefined;
  const shard = 'shard' in at ? posix.normalize(at.shard) : tensor?.storedIn;
  const name = tensor?.listedIn ? tensor.name : 'shard' in at && index?.shards.get(shard ?? '')?.[0];
  if (index && typeof name === 'string') return { file, key: [...index.mapKey, name], on: tensor ? 'key' : 'value' };
  return { file: shard && files?.names.includes(shard) ? joinPath(checkpoint.folder, shard) : file };
}

function marked(text: string, { offset, length }: Span, column: number): Pick<Position, 'endColumn' | 'excerpt'> {
  const before = Math.min(column - 1, EXCERPT_BEFORE);
  const [excerpt = ''] = text.slice(offset - before, offset - before + EXCERPT_LENGTH).split(/[\r\n]/, 1);
  // A slice would keep the whole file in memory for as long as the report lives.
  const copy = Buffer.from(excerpt, 'utf16le').toString('utf16le');
  return { endColumn: column + length, excerpt: { text: copy, column: column - before } };
}

/** The text that each of some locations in one file points at, in the file's order. */
function spansIn(text: string, locations: readonly FileLocation[]): [FileLocation, Span][] {
  const keyed = locations.filter((at) => 'key' in at);
  const found = keyed.length
    ? findSpans(
        text,
        keyed.map(({ key }) => key),
      )
    : [];
  const spans = new Map<FileLocation, Span | undefined>(keyed.map((at, i) => [at, found[i]?.[at.on ?? 'key']]));
  for (const at of locations) {
    if (!('key' in at) && at.offset !== undefined) spans.set(at, { offset: at.offset, length: at.length ?? 1 });
  }
  return [...spans]
    .filter((entry): entry is [FileLocation, Span] => entry[1] !== undefined)
    .sort(([, a], [, b]) => a.offset - b.offset);
}

/** Lines and columns for some locations, from one pass over each file. */
export function positionsOf(locations: readonly FileLocation[], texts: ReadonlyMap<string, string>): Position[] {
  const positions = new Map<FileLocation, Position>();
  for (const [file, inOneFile] of groupBy(locations, ({ file }) => file)) {
    const text = texts.get(file);
    if (!text) continue;
    const placeOf = lineCounter(text);
    for (const [at, span] of spansIn(text, inOneFile)) {
      const place = placeOf(span.offset);
      positions.set(at, { file, ...place, ...marked(text, span, place.column) });
    }
  }
  return locations.map((at) => positions.get(at) ?? { file: at.file, line: 1, column: 1 });
}

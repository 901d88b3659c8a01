import type { Inspection } from '../commands/inspect.js';
import { folderFigures } from '../commands/review/folder-text.js';
import { CELLS, hasHole, type LayerMap } from '../commands/review/layer-map.js';
import { printable } from '../util/printable.js';
import { byteSize, digits, shorten } from '../util/words.js';
import { promptLines } from './prompts.js';

// With the margin these make 100 columns.
const LABEL_WIDTH = 33;
const BAND = 64;
const WIDTH = 100;
/** @limit Rows of a map that `inspect` draws. */
const MAX_ROWS = 40;

const LEGEND = {
  [CELLS.plain]: 'stored',
  [CELLS.quantized]: 'quantized',
  [CELLS.absent]: 'not in this kind of layer',
  [CELLS.missing]: 'missing',
  [CELLS.doubtful]: 'missing, unless by design',
};

const BASES = {
  catalogue: 'the catalogue',
  mixed: 'the catalogue, and in part its siblings',
  siblings: 'its siblings: layers against each other',
};

const legendOf = (maps: readonly LayerMap[]): string =>
  Object.entries(LEGEND)
    .filter(([cell]) => maps.some(({ rows }) => rows.some(({ cells }) => cells.includes(cell))))
    .map(([cell, meaning]) => `${cell} ${meaning}`)
    .join('   ');

function mapLines({ stack, kinds, rows, truncated }: LayerMap): string[] {
  const kept = new Set(rows.toSorted((a, b) => Number(hasHole(b)) - Number(hasHole(a))).slice(0, MAX_ROWS));
  const shown = rows.filter((row) => kept.has(row)).map(({ module, cells }) => ({ label: printable(module), cells }));
  const width = Math.min(Math.max(...shown.map(({ label }) => label.length), 'layer'.length), LABEL_WIDTH);
  const line = (label: string, cells: string): string =>
    `  ${(label.length > width ? `…${label.slice(1 - width)}` : label).padEnd(width)} ${cells}`.trimEnd();
  const bands = Array.from({ length: Math.ceil(kinds.length / BAND) }, (_, i) => i * BAND).flatMap((start) => {
    const band = (cells: string): string => cells.slice(start, start + BAND);
    const ruler = Array.from({ length: Math.ceil(band(kinds).length / 8) }, (_, i) =>
      String(start + i * 8).padEnd(8),
    ).join('');
    return [
      line('layer', ruler),
      line('kind', band(kinds)),
      ...shown.map(({ label, cells }) => line(label, band(cells))),
      '',
    ];
  });
  const cut = [
    rows.length > MAX_ROWS && `${rows.length - MAX_ROWS} more modules`,
    truncated && `layers from ${kinds.length}`,
  ].filter(Boolean);
  return [shorten(printable(stack), 48) + (cut.length ? ` (not drawn: ${cut.join(', ')})` : ''), ...bands];
}

/** Breaks a text at spaces, but not after a flag, and indents the lines after the first. */
function wrapped(lead: string, text: string, indent = lead.length): string[] {
  const lines = [lead.slice(0, -1)];
  for (const word of printable(text).split(/(?<!--\w+) /)) {
    const last = lines.pop() ?? '';
    if (last.length + word.length < WIDTH || last.length < lead.length) lines.push(shorten(`${last} ${word}`, WIDTH));
    else lines.push(last, shorten(' '.repeat(indent) + word, WIDTH));
  }
  return lines;
}

function parameterText(parameters: number): string {
  const [unit, name] = parameters >= 1e9 ? [1e9, 'billion'] : [1e6, 'million'];
  return digits(parameters) + (parameters >= unit ? ` (${(parameters / unit).toFixed(1)} ${name})` : '');
}

function inspectionLines(inspection: Inspection): string[] {
  const { path, architecture, parameters, bytes, scheme, shards, tensors, layers, experts, dtypes, maps, skipped } =
    inspection;
  const figures = {
    architecture,
    parameters: parameters && parameterText(parameters),
    size: bytes && byteSize(bytes),
    scheme,
    dtypes: Object.entries(dtypes)
      .sort((a, b) => b[1] - a[1])
      .map(([dtype, size]) => `${dtype} ${byteSize(size)}`)
      .join(', '),
    shards: shards && digits(shards),
    tensors: tensors && digits(tensors),
    layers,
    experts,
    'checked by': inspection.basis && BASES[inspection.basis],
  };
  return [
    printable(path),
    ...Object.entries(figures).flatMap(([name, value]) =>
      value ? wrapped(`  ${name.padEnd(13)} `, String(value)) : [],
    ),
    ...folderFigures(inspection).flatMap(([label, text]) => wrapped(`  ${label.padEnd(13)} `, text)),
    ...(inspection.prompt === undefined ? [] : promptLines(`  ${'prompt'.padEnd(13)}`, inspection.prompt)),
    '',
    ...maps.flatMap(mapLines),
    ...(maps.length ? [legendOf(maps)] : []),
    ...skipped.flatMap((reason) => wrapped('Not shown: ', reason, 2)),
  ];
}

export const inspectionText = (inspections: readonly Inspection[]): string =>
  `${inspections.map((inspection) => inspectionLines(inspection).join('\n').trimEnd()).join('\n\n')}\n`;

// Pieces of Markdown for the generated blocks.
import { table as plainTable } from '../../.build/report/rule-tables.js';

export const code = (text) => `\`${text}\``;

export const codes = (names) => names.map(code).join(', ');

const cell = (text) => text.replaceAll('|', '\\|').replace(/\s*\n\s*/g, ' ');

export const table = (head, rows) =>
  plainTable(
    head,
    rows.map((cells) => cells.map(cell)),
  );

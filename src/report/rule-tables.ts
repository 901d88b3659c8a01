// The tables that a rule's page takes from the code, where it says <!-- table: NAME -->.
import { WRAPPERS } from '../expect/wrappers.js';
import { SCHEMES } from '../tensors/quant/schemes.js';

const row = (cells: readonly string[]): string => `| ${cells.join(' | ')} |`;

export const table = (head: readonly string[], rows: readonly (readonly string[])[]): string =>
  [head, head.map(() => '---'), ...rows].map(row).join('\n');

const member = (names: string | readonly string[]): string =>
  [names]
    .flat()
    .map((name) => (name ? `\`${name}\`` : 'the bare name'))
    .join(' or ');

export const TABLES: Readonly<Record<string, () => string>> = {
  schemes: () =>
    table(
      ['Scheme', 'Id', 'Required', 'Conditional'],
      SCHEMES.map(({ label, id, required, conditional = {} }) => [
        label,
        `\`${id}\``,
        required.map(member).join(', '),
        Object.keys(conditional).map(member).join(', '),
      ]),
    ),
  wrappers: () =>
    table(
      ['In a name', 'Left by'],
      WRAPPERS.map(({ text, source }) => [`\`${text}\``, source]),
    ),
};

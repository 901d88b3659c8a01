import { groupBy } from '../../util/collections.js';
import { digits, list, shorten } from '../../util/words.js';

const WIDTH = 90;

/** Joins the names that differ only in one segment, counted from the end, as `mlp.{gate_proj,up_proj}.weight`. */
function joinAt(names: readonly string[], fromEnd: number): string[] {
  // The dots of a range, as in {0..3}, separate nothing.
  const rows = names.map((name) => name.split(/(?<!\.)\.(?!\.)/));
  const groups = groupBy(rows, (row) =>
    row.length < fromEnd || /[{*]|^\d+$/.test(row.at(-fromEnd) ?? '') ? row : row.with(-fromEnd, '').join('.'),
  );
  return [...groups.values()].map((alike) =>
    (alike.length > 1 ? alike[0].with(-fromEnd, `{${alike.map((row) => row.at(-fromEnd))}}`) : alike[0]).join('.'),
  );
}

/** As many of some names, already written with ranges, as fit about a line. */
export function namesText(names: readonly string[]): string {
  const textOf = (shown: number): string => {
    const rest = names.length > shown ? [`${digits(names.length - shown)} more`] : [];
    const joined = joinAt(joinAt(names.slice(0, shown), 2), 1).map((name) => shorten(name, WIDTH + 30));
    return list([...joined, ...rest], Infinity);
  };
  let shown = 1;
  while (shown < names.length && textOf(shown + 1).length <= WIDTH) shown++;
  return textOf(shown);
}

/** Splits items where two neighbours are not alike. */
export function runsOf<Item>(items: readonly Item[], areAlike: (a: Item, b: Item) => boolean): [Item, ...Item[]][] {
  const runs: [Item, ...Item[]][] = [];
  for (const item of items) {
    const run = runs.at(-1);
    if (run && areAlike(run.at(-1) as Item, item)) run.push(item);
    else runs.push([item]);
  }
  return runs;
}

/** The stretches of neighbours that all pass a test. */
export const runsWhere = <Item>(items: readonly Item[], holds: (item: Item) => boolean): [Item, ...Item[]][] =>
  runsOf(items, (a, b) => holds(a) === holds(b)).filter(([first]) => holds(first));

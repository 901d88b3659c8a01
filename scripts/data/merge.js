// Turns the answers of many releases into ranges. `answers` is a list of [version, answer], oldest first.
// A feature is a kind and a name, such as `type/llama`. Names are grouped by range: from `since`, up to but not
// including `before`, less the ranges in `except`.

const sortedUnion = (lists) => [...new Set(lists.flat())].sort();

/** The stretches of releases in which `valueIn` gives one value, other than undefined. */
function runsOf(answers, valueIn) {
  const runs = [];
  for (const [version, answer] of answers) {
    const value = valueIn(answer);
    const last = runs.at(-1);
    if (last && JSON.stringify(last.value) === JSON.stringify(value)) continue;
    if (last) last.before = version;
    runs.push({ since: last && version, value });
  }
  return runs.filter(({ value }) => value !== undefined);
}

/** From each release's names by kind: by kind, the names that share a range. `except` holds its gaps. */
export function mergeFeatures(answers) {
  const groupsOf = (kind) => {
    const sets = answers.map(([version, answer]) => [version, new Set(answer[kind])]);
    const groups = new Map();
    for (const name of sortedUnion(sets.map(([, names]) => [...names]))) {
      const runs = runsOf(sets, (names) => names.has(name) || undefined);
      const gaps = runs.slice(1).map((run, i) => ({ since: runs[i].before, before: run.since }));
      const range = JSON.stringify({ since: runs[0].since, before: runs.at(-1).before, except: gaps[0] && gaps });
      groups.set(range, [...(groups.get(range) ?? []), name]);
    }
    return [...groups].map(([range, names]) => ({ ...JSON.parse(range), names }));
  };
  return Object.fromEntries(
    sortedUnion(answers.map(([, answer]) => Object.keys(answer))).map((kind) => [kind, groupsOf(kind)]),
  );
}

const holdsIn =
  (probed, version) =>
  ({ since, before }) =>
    probed.indexOf(version) >= probed.indexOf(since) && (!before || probed.indexOf(version) < probed.indexOf(before));

/** One release's names by kind, from what `mergeFeatures` gave for the releases `probed`. */
export function featuresIn({ probed, features }, version) {
  const holds = holdsIn(probed, version);
  const namesOf = (groups) =>
    groups.flatMap((group) => (holds(group) && !group.except?.some(holds) ? group.names : []));
  return Object.fromEntries(Object.entries(features).map(([kind, groups]) => [kind, namesOf(groups)]));
}

/** From each release's rows of facts: by row and then by fact, the runs of releases that have one value. */
export function mergeFacts(answers) {
  const keysOf = (pick) => sortedUnion(answers.map(([, rows]) => Object.keys(pick(rows) ?? {})));
  const rowOf = (name) =>
    keysOf((rows) => rows[name]).map((key) => [key, runsOf(answers, (rows) => rows[name]?.[key])]);
  return Object.fromEntries(keysOf((rows) => rows).map((name) => [name, Object.fromEntries(rowOf(name))]));
}

/** One release's rows, from what `mergeFacts` gave for the releases `probed`. */
export function factsIn(table, probed, version) {
  const factsOf = (row) =>
    Object.entries(row).flatMap(([key, runs]) => runs.filter(holdsIn(probed, version)).map((run) => [key, run.value]));
  return Object.fromEntries(Object.entries(table).map(([name, row]) => [name, Object.fromEntries(factsOf(row))]));
}

/** From each release's facts by key: by key, the facts with their ranges. The newest release differs in nothing. */
export function mergeDifferences(answers) {
  // What changed between two majors is taken to have changed with the first release of the later one.
  const majorOf = (version) => version.split('.')[0];
  const dated = answers.map(([version, answer], i) => [
    i && majorOf(version) !== majorOf(answers[i - 1][0]) ? `${majorOf(version)}.0` : version,
    new Map(Object.entries(answer)),
  ]);
  return Object.fromEntries(
    sortedUnion(answers.map(([, answer]) => Object.keys(answer))).map((key) => [
      key,
      runsOf(dated, (facts) => facts.get(key)).map(({ since, before, value }) => ({ since, before, ...value })),
    ]),
  );
}

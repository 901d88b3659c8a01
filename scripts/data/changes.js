// Says in words how two states of data/ differ. A state is a map from a file's name to its text.

const MAX_NAMES = 30;
const PLURALS = {
  backend: 'classes of the backend',
  removed: 'former architectures',
  transformers: 'releases of transformers',
  unservable: 'unservable classes',
};

const isSame = (a, b) => JSON.stringify(a) === JSON.stringify(b);

function listed(what, names) {
  const rest = names.length > MAX_NAMES ? ` and ${names.length - MAX_NAMES} more` : '';
  return names.length ? [`${what}: ${names.slice(0, MAX_NAMES).join(', ')}${rest}`] : [];
}

/** Compares two objects by key, or two lists as sets. */
function compare(what, old = {}, now = {}) {
  const [before, after] = [old, now].map(
    (value) => new Map(Array.isArray(value) ? value.map((item) => [String(item)]) : Object.entries(value)),
  );
  const keys = [...after.keys()];
  return [
    ...listed(
      `${what} added`,
      keys.filter((key) => !before.has(key)),
    ),
    ...listed(
      `${what} removed`,
      [...before.keys()].filter((key) => !after.has(key)),
    ),
    ...listed(
      `${what} changed`,
      keys.filter((key) => before.has(key) && !isSame(before.get(key), after.get(key))),
    ),
  ];
}

const keysOf = (a = {}, b = {}) => Object.keys({ ...a, ...b });

function ofLoader(old, now) {
  const ranges = ({ features }, kind) =>
    Object.fromEntries((features?.[kind] ?? []).flatMap(({ names, ...range }) => names.map((name) => [name, range])));
  const plural = (kind) => PLURALS[kind] ?? kind + (kind.endsWith('s') ? 'es' : 's');
  return [
    ...compare('releases', old.probed, now.probed),
    ...keysOf(old.features, now.features).flatMap((kind) =>
      compare(plural(kind), ranges(old, kind), ranges(now, kind)),
    ),
  ];
}

function ofEntry(old, now) {
  const tensors = ({ classes = {} }) => {
    const rows = {};
    for (const [owner, model] of Object.entries(classes)) {
      for (const row of model.tensors ?? []) rows[`${owner}.${row.name}`] = [rows[`${owner}.${row.name}`], row];
    }
    return rows;
  };
  const classes = (entry) =>
    Object.fromEntries(Object.entries(entry.classes ?? {}).map(([name, model]) => [name, { ...model, tensors: null }]));
  // Every entry names its release, which is no news.
  const rest = (entry) => ({ ...entry, classes: null, library: null });
  return [
    ...compare('classes', classes(old), classes(now)),
    ...compare('tensors', tensors(old), tensors(now)),
    ...compare('keys', rest(old), rest(now)),
  ];
}

/** A table that is a few lists is compared list by list. */
function ofTable(old, now) {
  const isList = (key) => [old[key], now[key]].every((list) => Array.isArray(list) && typeof list[0] === 'string');
  const rows = (table) => Object.fromEntries(Object.entries(table).filter(([key]) => !isList(key)));
  const lists = keysOf(old, now).filter(isList);
  return [...lists.flatMap((key) => compare(key, old[key], now[key])), ...compare('rows', rows(old), rows(now))];
}

export function describeChanges(old, now) {
  const types = (state) => [...state.keys()].flatMap((file) => /^catalogue\/(.*)\.json$/.exec(file)?.[1] ?? []);
  const lines = compare('catalogue: types', types(old), types(now));
  const changed = [...now.keys()].filter((file) => old.get(file) !== now.get(file));
  for (const file of changed) {
    const describe = { catalogue: ofEntry, loaders: ofLoader, tables: ofTable }[file.split('/')[0]];
    // A shared value is named by its hash, so a change shows in the rows that use it.
    if (!describe || file.endsWith('/shared.json') || (describe === ofEntry && !old.has(file))) continue;
    const said = describe(JSON.parse(old.get(file) ?? '{}'), JSON.parse(now.get(file)));
    lines.push(...said.map((line) => `${file.replace(/\.json$/, '')}: ${line}`));
  }
  return [...lines, changed.length ? `Files changed: ${changed.length}` : 'Nothing changed.'];
}

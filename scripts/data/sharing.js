// Stores once each long value that a table repeats. In its place stands a name, `#` and a hash of the value.
import { hashOf } from '../environments.js';

const SHORTEST_SHARED = 48;

const isComposite = (value) => typeof value === 'object' && value !== null;

function mapMembers(value, change) {
  if (Array.isArray(value)) return value.map(change);
  return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, change(member)]));
}

/** The table with names for what it repeats, and by name those values, which may hold names too. */
export function share(table) {
  const counts = new Map();
  const count = (value) => {
    if (!isComposite(value)) return;
    const text = JSON.stringify(value);
    counts.set(text, (counts.get(text) ?? 0) + 1);
    if (counts.get(text) === 1) Object.values(value).forEach(count);
  };
  count(table);
  const shared = new Map();
  const shorten = (value) => {
    if (!isComposite(value)) return value;
    const [text, short] = [JSON.stringify(value), mapMembers(value, shorten)];
    if (counts.get(text) === 1 || text.length < SHORTEST_SHARED) return short;
    const name = `#${Number.parseInt(hashOf(value), 16).toString(36).slice(-6)}`;
    if (shared.has(name) && JSON.stringify(shared.get(name)) !== JSON.stringify(short))
      throw new Error(`two values have the name ${name}`);
    shared.set(name, short);
    return name;
  };
  const rows = mapMembers(table, shorten);
  return { rows, shared: Object.fromEntries([...shared].sort(([a], [b]) => (a < b ? -1 : 1))) };
}

export function unshare(value, shared) {
  if (typeof value === 'string' && Object.hasOwn(shared, value)) return unshare(shared[value], shared);
  return isComposite(value) ? mapMembers(value, (member) => unshare(member, shared)) : value;
}

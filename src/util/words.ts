/** 1234567 as "1,234,567". Intl would do it, but loading it costs a tenth of a small run. */
export const digits = (number: number): string =>
  Number.isSafeInteger(number) ? String(number).replace(/\B(?=(\d{3})+$)/g, ',') : String(number);

/** "1 shard", "3 shards". */
export const count = (number: number, one: string, many = `${one}s`): string =>
  `${digits(number)} ${number === 1 ? one : many}`;

/** The verb that agrees with a count. */
export const agree = (number: number, one: string, many: string): string => (number === 1 ? one : many);

/** In decimal units, as the Hub shows sizes. */
export function byteSize(bytes: number): string {
  const units = ['kB', 'MB', 'GB', 'TB'];
  const power = Math.min(Math.floor(Math.log10(bytes) / 3), units.length);
  return power >= 1 ? `${(bytes / 1000 ** power).toFixed(1)} ${units[power - 1]}` : count(bytes, 'byte');
}

/** "a, b and c", or "a, b, c and 7 more" past `most`. */
export function list(items: readonly string[], most = 3): string {
  const shown = items.length > most + 1 ? [...items.slice(0, most), `${digits(items.length - most)} more`] : items;
  return shown.length > 1 ? `${shown.slice(0, -1).join(', ')} and ${shown.at(-1)}` : shown.join('');
}

export const shorten = (text: string, most: number): string =>
  text.length > most ? `${text.slice(0, most - 1)}…` : text;

export const shapeText = (shape: readonly number[]): string => shorten(`[${shape.join(', ')}]`, 80);

/** JSON as Python writes it. JSON.stringify would give NaN and Infinity as null. */
export function pythonJson(value: unknown): string {
  if (typeof value === 'number') return String(value);
  if (typeof value !== 'object' || !value) return JSON.stringify(value) ?? 'null';
  if (Array.isArray(value)) return `[${value.map(pythonJson)}]`;
  return `{${Object.entries(value).map(([key, item]) => `${JSON.stringify(key)}:${pythonJson(item)}`)}}`;
}

/** A value from a model's JSON, as it was written. */
export const quoted = (value: unknown): string => (value === undefined ? 'absent' : shorten(pythonJson(value), 60));

/** A table's list of names, written with spaces between them. */
export const words = (text = ''): string[] => text.split(/\s+/).filter(Boolean);

/** What is left of a name however it is punctuated or capitalised. */
export const squeezed = (name: string): string => name.toLowerCase().replace(/[\s._-]/g, '');

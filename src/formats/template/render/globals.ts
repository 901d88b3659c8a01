import { shorten } from '../../../util/words.js';
import { INCLUDE } from '../tokens.js';
import { raise, unsure } from './rendering.js';
import { spend, spendOnFields } from './steps.js';
import {
  bool,
  defined,
  dict,
  fn,
  integer,
  isDict,
  type Key,
  type Keywords,
  NONE,
  namespace,
  str,
  text,
  textIn,
  type Value,
  view,
} from './values.js';

/** The sandbox's own limit. */
const MAX_RANGE = 100_000;

/** Noon on Wednesday 15 January 2025, so that no prompt depends on the day. */
const NOW = new Map(
  Object.entries({
    ...{ Y: '2025', y: '25', m: '01', '-m': '1', d: '15', '-d': '15', e: '15', j: '015', F: '2025-01-15' },
    ...{ B: 'January', b: 'Jan', A: 'Wednesday', a: 'Wed' },
    ...{ H: '12', I: '12', M: '00', S: '00', p: 'PM', T: '12:00:00', z: '', Z: '', '%': '%' },
  }),
);

const range = fn((args) => {
  const numbers = args.map((bound) =>
    defined(bound).type === 'IntegerValue' ? Number(bound.value) : unsure('such a range'),
  );
  const [start = 0, stop = 0, step = 1] = numbers.length === 1 ? [0, ...numbers] : numbers;
  if (!step || !args.length || args.length > 3) return unsure('such a range');
  const length = Math.max(Math.ceil((stop - start) / step), 0);
  if (length > MAX_RANGE)
    return raise('a range is longer than the sandbox allows', { kind: 'defect', help: 'keep it to 100,000 items' });
  spend(length);
  return view(
    Array.from({ length }, (_, i) => integer(start + i * step)),
    'range',
  );
});

function entriesOf([first, ...rest]: Value[], keywords: Keywords): Map<Key, Value> {
  if (rest.length || (first && !isDict(first))) return unsure('a dictionary made of pairs');
  return new Map([...(first?.value ?? []), ...keywords]);
}

export function checkAttribute(name: Key): void {
  if (!String(name).startsWith('_')) return;
  const cause = `a namespace gets the attribute ${shorten(String(name), 40)}`;
  raise(cause, { kind: 'defect', help: 'give it a name that does not start with "_"', since: '5.22' });
}

/** What transformers gives every template. */
export const GLOBALS: ReadonlyMap<string, Value> = new Map(
  Object.entries({
    ...{ true: bool(true), True: bool(true), false: bool(false), False: bool(false), none: NONE, None: NONE },
    range,
    dict: fn((args, keywords) => dict(entriesOf(args, keywords))),
    namespace: fn((args, keywords) => {
      const entries = entriesOf(args, keywords);
      for (const name of entries.keys()) checkAttribute(name);
      return namespace(entries);
    }),
    raise_exception: fn(([message = NONE]) =>
      raise(`it raises ${JSON.stringify(shorten(str(message), 80))}`, { kind: 'refusal' }),
    ),
    strftime_now: fn(([format]) => {
      const pattern = textIn(format, 'strftime_now');
      spendOnFields(pattern);
      return text(pattern.replace(/%(-?.?)/gs, (_, field) => NOW.get(field) ?? unsure('such a date')));
    }),
    ...Object.fromEntries(['cycler', 'joiner', 'lipsum'].map((name) => [name, fn(() => unsure(`${name}()`))])),
    [INCLUDE]: fn(() =>
      raise('it asks for another file, which transformers never loads', {
        kind: 'defect',
        help: 'copy that file into the template',
      }),
    ),
  }),
);

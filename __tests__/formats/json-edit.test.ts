import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { renameKeysIn, setIn, unsetIn } from '../../src/formats/json/edit.js';
import { asFloat } from '../../src/formats/json/literals.js';

const ODD = '\ufeff{\r\n\t"z" : 1.0E4,\r\n\t"n" : [NaN, -Infinity],\r\n\t"a" : 12345678901234567890123\r\n}';

// biome-ignore format: one row a case
test.each([
  ['a value among odd ones', setIn(ODD, ['a'], 2), ODD.replace(/12\d+/, '2')],
  ['an item after NaN', setIn(ODD, ['n', 1], 0), ODD.replace('-Infinity', '0')],
  ['a new key, last', setIn(ODD, ['b', 'c'], asFloat(10000)), ODD.replace('\r\n}', ',\r\n\t"b" : {\r\n\t\t"c" : 10000.0\r\n\t}\r\n}')],
  ['a new key among sorted ones', setIn('{"a": 1, "c": 2, "d": 3}', ['b'], 'é'), '{"a": 1, "b": "\\u00e9", "c": 2, "d": 3}'],
  ['the last of duplicates', setIn('{"a":1,"a":2}', ['a'], Number.NaN), '{"a":1,"a":NaN}'],
  ['a list that was on one line', setIn('{\n "a": [1]\n}', ['a'], [1, 2]), '{\n "a": [1, 2]\n}'],
  ['a key under null', setIn('{"a": null}', ['a', 'b'], 1), '{"a": {"b": 1}}'],
  ['a first key', setIn('{}\n', ['a'], 1), '{\n  "a": 1\n}\n'],
  ['no last key', unsetIn(ODD, ['a']), ODD.replace(/,\r\n\t"a" : \d+/, '')],
  ['no duplicates either', unsetIn('{"a": 1, "b": 2, "a": 3}', ['a']), '{"b": 2}'],
  ['no change for an absent key', unsetIn(ODD, ['x', 'y']), ODD],
  ['a key in its place', renameKeysIn(ODD, [], (name) => name.replace('n', 'm')), ODD.replace('"n"', '"m"')],
])('an edit gives %s', (_, edited, wanted) => {
  expect(edited).toBe(wanted);
});

test('an edit refuses to destroy what it does not name', () => {
  expect(() => setIn('{"a": 1}', ['a', 'b'], 2)).toThrow('no place for a.b');
  expect(() => renameKeysIn('{"a": 1, "b": 2}', [], () => 'b')).toThrow('both a and b');
});

test('an edit of the text is that of the value', () => {
  const key = fc.constantFrom('a', 'b', '"', '},', 'é');
  const json = fc.jsonValue({ maxDepth: 3 }).map((value) => JSON.parse(JSON.stringify(value)));
  fc.assert(
    fc.property(fc.dictionary(key, json), key, json, fc.constantFrom(0, 2, '\t'), (object, name, value, indent) => {
      const text = JSON.stringify(object, null, indent);
      expect(JSON.parse(setIn(text, [name], value))).toEqual({ ...object, [name]: value });
      expect(JSON.parse(unsetIn(text, [name]))).toEqual({ ...object, [name]: undefined });
    }),
  );
});

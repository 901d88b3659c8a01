import { expect, test } from '@jest/globals';
import { openCatalogue } from '../../src/data/catalogue.js';
import { fieldsOf } from '../../src/data/fields.js';

const text = {
  type: 'small_text',
  aliases: { n_embd: 'width' },
  defaults: { width: 64, heads: 4, 'rope.factor': 1 },
  derived: { head_dim: 'width // heads if head_dim is None else head_dim' },
};
const composite = {
  type: 'small',
  sections: { text_config: { type: 'small_text', open: true, absent: { heads: 2 }, flat: ['width'] } },
  derived: { 'text_config.scale': 'text_config.head_dim * 2' },
};
const catalogue = openCatalogue([text, composite]);

test.each([
  ['a default', text, {}, 'width', 64],
  ['null, which takes no default', text, { width: null }, 'width', null],
  ['an alias, which wins', text, { n_embd: 8, width: 16 }, 'width', 8],
  ['a derived field', text, { heads: 8 }, 'head_dim', 8],
  ['one that cannot be worked out', text, { heads: '8' }, 'head_dim', undefined],
  ['a dotted default', text, { rope: {} }, 'rope.factor', 1],
  ['the same with no section', text, {}, 'rope.factor', null],
  ['a name of every object', text, {}, 'constructor', null],
  ['an absent section', composite, {}, 'text_config.head_dim', 32],
  ['a flat layout', composite, { width: 8 }, 'text_config.head_dim', 4],
  ['a field that the outer type derives', composite, { text_config: {} }, 'text_config.scale', 32],
  ['a section of an unknown type', composite, { text_config: { model_type: 'novel' } }, 'text_config.width', undefined],
])('%s', (_, entry, config, path, value) => {
  expect(fieldsOf(entry, config, catalogue).setting(path).value).toBe(value);
});

test('a setting knows its place in the file', () => {
  expect(fieldsOf(text, { n_embd: 8 }, catalogue).setting('width')).toMatchObject({ key: ['n_embd'], stated: 8 });
  expect(fieldsOf(composite, { width: 8 }, catalogue).setting('text_config.width').key).toEqual(['width']);
});

test.each(['../package', '../schemas/index.schema', 'diffusers', '__proto__', '', 'a\0b'])('%j is no type', (type) => {
  expect(catalogue.entry(type)).toBeUndefined();
  expect(catalogue.entry(type, 'diffusers')).toBeUndefined();
});

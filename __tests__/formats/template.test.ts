import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { markersIn, turnEndOf } from '../../src/formats/template/markers.js';
import { parseTemplate } from '../../src/formats/template/template.js';

// Each verdict is that of Jinja2 3.1 as transformers sets it up.

test.each([
  '{% for m in messages %}{{ m.role + "\\n" }}{% else %}none{% endfor %}',
  '{% raw %}{{ {% endraw %}{# {% if #}',
  '{% with a = 1, b = 2 %}{{ a }}{% endwith %}',
  '{%+ if a: +%}x{%- else -%}y{% endif %}',
  "{{ 1e3 }}{{ 1.5e-3 }}{{ '\\d' '}}' }}{{ (1,) }}{{ {'a': {'b': 1}} }}",
  '{{ a is divisibleby 2 and b is not sameas false }}{{ a not in b }}{{ a.in.if }}',
  '{{ a[::-1] }}{{ f(*a, b=1, **c) }}{{ 0 < a < 9 }}',
  '{% set a | upper %}x{% endset %}{% set b, c = 1, 2 %}',
  '{% macro m(a, b=1) %}{{ caller() }}{% endmacro %}{% call(x) m(1) %}{% endcall %}',
  '{% for m in messages %}{% generation %}x{% endgeneration %}{% continue %}{% endfor %}',
  '{% set recursive = 1 %}{{ recursive + 1 }}{{ a | tojson(indent=2) }}{{ a.constructor }}',
])('accepts %s', async (text) => {
  expect((await parseTemplate(text)).error).toBeUndefined();
});

test.each([
  ['ab{% for m in messages %}', '{% for %} is never closed', 2],
  ['{% for m in a %}{% if m %}{% endfor %}', '{% endfor %} stands where {% endif %} is due', 26],
  ['{% endif %}', '{% endif %} stands outside any block', 0],
  ['{% if a %}{% else if b %}{% endif %}', '{% else %} takes nothing, yet if follows', 10],
  ['{% break %}', '{% break %} stands outside any loop', 0],
  ['{% do a() %}', 'there is no tag {% do %}', 0],
  ['{{ a }', '"{{" is not closed', 0],
  ['{{ f(a }}', '"(" is not closed', 4],
  ["{{ 'a }}", 'a string is not closed', 3],
  ['{# a', 'a comment is not closed', 0],
  ['{{ “a” }}', '"“" cannot stand in {{ “', 3],
  ['{{ a + }}', 'nothing follows +', 5],
  ["{{ a 'b' }}", "'b' is unexpected after a", 5],
  ['{% if (a = 1) %}{% endif %}', '"=" stands in an expression', 9],
  ['{% for in a %}{% endfor %}', '{% for %} lacks its variable or its "in"', 0],
  ['{{ a | from_json }}', 'there is no filter from_json', 7],
  ['{{ a is text }}', 'there is no test text', 8],
  ['{% set _ = a.append(1) %}', 'the sandbox forbids .append()', 13],
])('refuses %s', async (text, cause, offset) => {
  const { error } = await parseTemplate(text);
  expect(error).toMatchObject({ cause, offset });
  expect(error.isConditional).toBeFalsy();
});

test.each(['{% if a %}{{ a | from_json }}{% endif %}', '{% macro m(a) %}{{ a.pop() }}{% endmacro %}'])(
  'fails only for some conversations: %s',
  async (text) => {
    expect((await parseTemplate(text)).error.isConditional).toBe(true);
  },
);

test('finds the markers and the end of a turn', async () => {
  const template = await parseTemplate("<|im_start|>{{ m['content'] + '<|im_end|>\\n' }}{# <|eot_id|> #}");
  expect(markersIn(template)).toEqual(['<|im_start|>', '<|im_end|>']);
  expect(turnEndOf(template, new Map())).toBe('<|im_end|>');
  expect(turnEndOf(await parseTemplate('[INST]{{ eos_token }}'), new Map([['eos_token', '<e>']]))).toBe('<e>');
});

test('an error in any text has a place inside it', async () => {
  const parts = fc.constantFrom(..."{{|}}|{%|%}|{#|#}|'|\\|(|)|if |endif|raw|a| |+|=".split('|'));
  await fc.assert(
    fc.asyncProperty(fc.array(parts, { maxLength: 12 }), async (chosen) => {
      const text = chosen.join('');
      const { error } = await parseTemplate(text);
      if (error) expect(error.offset).toBeLessThan(text.length);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test('deep nesting is a partial parse, not a crash', async () => {
  expect((await parseTemplate(`{{ ${'('.repeat(20_000)}1${')'.repeat(20_000)} }}`)).isPartlyParsed).toBe(true);
});

test('a long chain of unknown filters is an error, and does not overflow the stack', async () => {
  expect((await parseTemplate(`{{ a${'|nope'.repeat(30_000)} }}`)).error?.cause).toBe('there is no filter nope');
});

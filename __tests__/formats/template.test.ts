import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { turnEndOf } from '../../src/formats/template/markers.js';
import { parseTemplate } from '../../src/formats/template/template.js';

// Each verdict is that of Jinja2 3.1 as transformers sets it up.

test.each([
  '{% for m in messages %}{{ m.role + "\\n" }}{% else %}none{% endfor %}',
  '{% set größe = 1 %}{{ größe }}{{ 名 }}',
  '{{ f(a=1, in=2) }}{{ false and a | nope }}',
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
])('accepts %s', (text) => {
  expect(parseTemplate(text).error).toBeUndefined();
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
  ['{% if a %}{% for b in a %}{{ b | tirm }}{% endfor %}{% endif %}', 'there is no filter tirm', 33],
  ['{% for m in a %}{% generation %}{% break %}', '{% break %} stands in a block that it cannot leave', 32],
  ['{% for m in a %}{% macro b() %}{% continue %}', '{% continue %} stands in a block that it cannot leave', 31],
  ['{% for m in a %}{% else %}{% break %}', '{% break %} stands outside any loop', 26],
])('refuses %s', (text, cause, offset) => {
  const { error } = parseTemplate(text);
  expect(error).toMatchObject({ cause, offset });
});

test('an unknown filter under an if fails only when it is reached', () => {
  const { error, branchError } = parseTemplate('{% if a %}{{ a | from_json }}{% endif %}');
  expect([error, branchError.cause]).toEqual([undefined, 'there is no filter from_json']);
});

test.each([
  ['{{ m.content }}<|im_end|>\n', '<|im_end|>'],
  ['<answer>{{ m.content }}</answer> [END]{# <|eot_id|> #}', '[END]'],
  ['{{ m.content }}{{ eos_token }}', 'STOP'],
  ["{{ m.content }}{{ '<|call|>' if m.tool_calls else '<|done|>' }}", '<|done|>'],
  ['<|{{ m.role }}|>{{ m.content }}', undefined],
])('the end of a turn in %j', (turn, end) => {
  const template = parseTemplate(`{% for m in messages %}${turn}{% endfor %}`);
  expect(turnEndOf(template, new Map([['eos_token', 'STOP']]))).toBe(end);
});

test('an error in any text has a place inside it', () => {
  const parts = fc.constantFrom(..."{{|}}|{%|%}|{#|#}|'|\\|(|)|if |endif|raw|a| |+|=".split('|'));
  fc.assert(
    fc.property(fc.array(parts, { maxLength: 12 }), (chosen) => {
      const text = chosen.join('');
      const { error } = parseTemplate(text);
      if (error) expect(error.offset).toBeLessThan(text.length);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test('deep nesting is a skip, not a crash', () => {
  expect(parseTemplate(`{{ ${'('.repeat(20_000)}1${')'.repeat(20_000)} }}`).render({}).unsure).toMatch(
    'the parser lacks',
  );
});

test('a long chain of unknown filters is an error, and does not overflow the stack', () => {
  expect(parseTemplate(`{{ a${'|nope'.repeat(30_000)} }}`).error?.cause).toBe('there is no filter nope');
});

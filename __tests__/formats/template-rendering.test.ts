import { expect, test } from '@jest/globals';
import { parseTemplate } from '../../src/formats/template/template.js';

// Each prompt and each failure is that of Jinja2 3.1 as transformers sets it up.

const render = (text) => parseTemplate(text).render({ messages: [{ role: 'user', content: 'Hi' }], tools: null });

test.each([
  ["{{ 'a' + 1 ~ 'b' }}{{ (1 + 2) ~ 'b' }}", 'a1b3b'],
  ['{{ 1 < 2 < 3 }} {{ 3 > 2 > 1 }} {{ 7 // 2 }} {{ -7 % 3 }} {{ 4 / 2 }}', 'True True 3 2 2.0'],
  ["{{ [1, 'a', none, {'a': (1, 2)}] }}{{ tools }}", "[1, 'a', None, {'a': (1, 2)}]None"],
  ["{{ [1] == [1] }} {{ 1 == '1' }} {{ x == none }} {{ x is none }}", 'True False False False'],
  ["{{ x | length }}{{ x | trim }}{{ x | list }}{{ 'a' in x }}{{ tools.a }}", '0[]False'],
  ["{% for a in 'ab' %}{{ a }}{% continue %}x{% endfor %}", 'ab'],
  ['{% set n = 0 %}{% for a in [1, 2] %}{% set n = n + 1 %}{{ n }}{% endfor %}{{ n }}', '110'],
  ['{% set namespace = namespace(a=1) %}{% for a in [1] %}{{ namespace.a }}{% endfor %}', '1'],
  ['{% macro m() %}x{% endmacro %}{% set ns = namespace(append=m) %}{{ ns.append() }}', 'x'],
  ["{{ 'y' if [1] | select('none') else 'n' }}{{ tools | selectattr('a') | list }}", 'y[]'],
  ["{{ 'a' | safe + '<' }}{{ 'a' | safe ~ '<' }}", 'a&lt;a<'],
  ["{{ 'xxaxx'.strip('x') }}{{ 'a,b,c'.split(',', 1) }}{{ 'aB' | capitalize }}", "a['a', 'b,c']Ab"],
  ["{{ '%s-%d' % ('a', 1) }}{{ '{} {a}'.format(1, a=2) }}", 'a-11 2'],
  ["{{ {'b': (1, 2), 'B': '<é'} | tojson(sort_keys=true) }}", '{"B": "<é", "b": [1, 2]}'],
  ["{{ {2: 'a', 1: 'b'} | dictsort }}{{ [3, 1] | min }}", "[(1, 'b'), (2, 'a')]1"],
  ['{{ 4 is divisibleby 2 }}{{ 1 is not in([1]) }}', 'TrueFalse'],
  ['  {% if true %}\r\n a\r\n  {%+ endif +%}\n{# c #}\nb \n{{- 1 }}\n', ' a\n  \nb1'],
  ['a\n  {% raw %}\n {{ x }}\n  {% endraw %}\nb', 'a\n\n {{ x }}\nb'],
  ['{% generation %}\n{% set a = 1 %}b{% endgeneration %}{{ a }}', 'b'],
  ["{{ '\\d\\x41\\101' 'b' }}", '\\dAAb'],
  ['{% macro m(a, b=2) %}{{ a }}{{ b }}{{ caller() }}{% endmacro %}{% call m(1) %}c{% endcall %}', '12c'],
  ["{{ strftime_now('%d %b %Y') }}", '15 Jan 2025'],
  ['{{ messages.length }}{{ messages.constructor }}{{ messages[0].toString }}{{ process }}{{ constructor }}', ''],
])('renders %j', (text, prompt) => {
  expect(render(text).prompt).toBe(prompt);
});

test.each([
  ['ab{{ mesage.content }}', 'accident', 'mesage is undefined', 5],
  ["{{ 'a' + messages[0].cnotent }}", 'accident', 'a dictionary has no "cnotent"', 21],
  ["{{ 'a' + [1] }}", 'accident', '"+" gets a string and a list', 7],
  ['{% for tool in tools %}{% endfor %}', 'accident', 'none is used as a list', 15],
  ['{{ [1] | select | length }}', 'accident', 'a generator has no length', 18],
  ['{% macro m(a) %}{% endmacro %}{{ m(b=1) }}', 'accident', "macro 'm' takes no keyword argument 'b'", 33],
  ['{{ messages.append(1) }}', 'defect', 'the sandbox forbids .append()', 12],
  ['{{ len(messages) }}', 'defect', 'there is no function len', 3],
  ["{{ ['a'] | map('nope') | list }}", 'defect', 'there is no filter nope', 25],
  ["{{ messages | selectattr('role', 'contains', 'a') | list }}", 'defect', 'there is no test contains', 52],
  ["{% include 'a' %}", 'defect', 'it asks for another file, which transformers never loads', 0],
  ['{% set ns = namespace(_seen=false) %}', 'defect', 'a namespace gets the attribute _seen', 12],
  ['{{ range(1000000000) }}', 'defect', 'a range is longer than the sandbox allows', 3],
  ["{{ raise_exception('No') }}", 'refusal', 'it raises "No"', 3],
])('fails on %s', (text, kind, cause, offset) => {
  expect(render(text).failure).toMatchObject({ kind, cause, offset });
});

test.each([
  '{% with a = 1 %}{{ a }}{% endwith %}',
  "{{ 'a' | wordwrap }}",
  "{{ 'a'.zfill(3) }}",
  "{{ ''.__class__ }}",
  "{{ messages['__proto__'] }}",
  '{{ 2 ** 80 }}',
  '{% set g = [1] | select %}{{ g | list }}{{ g | list }}',
])('does not say what becomes of %s', (text) => {
  expect(Object.keys(render(text))).toEqual(['unsure', 'steps']);
});

const repeated = (start, step, end = '') =>
  `{% set ns = namespace(a=${start}) %}{% for i in range(99) %}{% set ns.a = ${step} %}{% endfor %}${end}`;

test.each([
  ['nested loops', '{% for a in range(999) %}'.repeat(3) + '{% endfor %}'.repeat(3)],
  ['a long string', "{{ 'a' * 9999999999 }}"],
  ['a long list', '{{ [] * 9999999999 }}'],
  ['a doubling string', repeated("'a'", 'ns.a ~ ns.a')],
  ['a doubling list', repeated('[1]', 'ns.a + ns.a')],
  ['a doubling macro', '{% macro m(n) %}{% if n %}{{ m(n - 1) }}{{ m(n - 1) }}{% endif %}{% endmacro %}{{ m(40) }}'],
  ...['ns.a', 'ns.a | tojson', 'ns.a == ns.a', 'ns.a in [ns.a]'].map((use) => [
    `a list that holds itself twice, in ${use}`,
    repeated('[1]', '[ns.a, ns.a]', `{{ ${use} }}`),
  ]),
  ['replace', "{% set a = 'a' * 60000 %}{{ a | replace('', a) }}"],
  ['join', "{{ range(9999) | join('a' * 99999) }}"],
  ['format', "{{ ('{0}' * 9999).format('a' * 99999) }}"],
  ['indent', "{{ 'a\\nb' | indent(9999999999) }}"],
  ['an indent in JSON', '{{ [1] | tojson(indent=9999999999) }}'],
  ['a search', "{{ ('a' * 99999 ~ 'b' ~ 'a' * 99999) in 'a' * 500000 }}"],
  ['unique', '{{ range(9999) | unique | list }}'],
])('stops at the limit of steps: %s', (_, text) => {
  expect(render(text).unsure).toBe('it takes more than 100,000 steps');
});

test.each([
  ['recursion', '{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}'],
  ['a chain of filters', `{{ 'a'${' | trim'.repeat(5000)} }}`],
  ['a chain of generators', repeated('[1]', 'ns.a | select | select | select | select', '{{ ns.a | list }}')],
  ['a deep list', repeated('[1]', '[[[[ns.a]]]]', '{{ ns.a }}')],
])('stops at the limit of depth: %s', (_, text) => {
  expect(render(text).unsure).toBe('it nests more than 300 deep');
});

import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import MarkdownIt from 'markdown-it';
import { COMMENT_BYTES, diffMarkdown, failureMarkdown, reportMarkdown } from '../../src/report/markdown.js';
import { prose, urlPath } from '../../src/report/markdown-text.js';
import { checkpoint, diffNaming, finding, HOSTILE, report, reportNaming } from '../support/reports.js';

const parser = new MarkdownIt({ html: true, linkify: true });
const urlOf = (file) => `https://host.test/blob/abc/${urlPath(file)}`;
const comment = (own, command = 'shard-lint') => reportMarkdown(own, { urlOf, command, maxBytes: COMMENT_BYTES });
const tokensOf = (text) => parser.parse(text, {}).flatMap((token) => token.children ?? [token]);
const times = (length, make) => Array.from({ length }, (_, i) => make(i));

test.each([
  [report([checkpoint([])]), '✅ shard-lint: 1 checkpoint passed for transformers 5.17'],
  [
    report([checkpoint([finding({ severity: 'warning' })])]),
    '⚠️ shard-lint: 1 warning in 1 checkpoint for transformers 5.17',
  ],
  [report([checkpoint([], { status: 'not-checked' })]), '⚠️ shard-lint: 1 checkpoint not checked'],
  [
    report([checkpoint([]), checkpoint([finding()])]),
    '❌ shard-lint: 1 error in 1 of 2 checkpoints for transformers 5.17',
  ],
])('the verdict comes first: %#', (own, verdict) => {
  expect(comment(own).split('\n')[0]).toBe(`### ${verdict}`);
});

test('a finding links to its rule and its line, and a plugin rule has no page', () => {
  const text = comment(report([checkpoint([finding(), finding({ rule: 'own', file: 'a b', excerpt: undefined })])]));
  expect(tokensOf(text).flatMap((token) => token.attrGet('href') ?? [])).toEqual([
    'https://github.com/org/shard-lint/blob/v1/docs/rules/missing-shard.md',
    'https://host.test/blob/abc/a/model.safetensors.index.json#L7',
    'https://host.test/blob/abc/a%20b',
  ]);
});

test.each([
  ['3 of 1,024 are 4-bit (12%), not BF16.', '3 of 1,024 are 4-bit (12%), not BF16.'],
  ['a.b_c is [64, 32]; run `shard-lint fix`.', '`a.b_c` is `[64, 32]`; run `shard-lint fix`.'],
  ['pass --lfs headers, or --write it', 'pass `--lfs headers`, or `--write` it'],
  ['layers.{0..3} (see config.json)', '`layers.{0..3}` (see `config.json`)'],
])('prose stays prose and names become code: %s', (text, expected) => {
  expect(prose(text)).toBe(expected);
});

describe('names stay text', () => {
  const render = (name) =>
    [comment(reportNaming(name), name), diffMarkdown(diffNaming(name)), failureMarkdown(new Error(name))].join('\n');
  const markup = (tokens) =>
    tokens
      .filter(({ type }) => type !== 'text' && type !== 'code_inline')
      .map((token) => [token.type, token.content, token.attrGet('href')?.split('/')[2]]);

  function expectText(name) {
    const text = render(name);
    const tokens = tokensOf(text);
    expect(markup(tokens)).toEqual(markup(tokensOf(render('name'))));
    // GitHub makes links, emoji and formulas of these outside code.
    const outsideCode = tokens.flatMap(({ type, content }) => (type === 'text' ? content : [])).join(' ');
    expect(outsideCode).not.toMatch(/[@#$`&]|:\w+:|GH-/);
    expect(text.replaceAll('\n', ' ')).not.toMatch(/[\p{Cc}\p{Bidi_Control}\p{Zl}]|##\[/u);
    expect(text).not.toMatch(/^\s*::/m);
  }

  test.each(HOSTILE)('%j', expectText);

  test('in any mixture', () => {
    const piece = fc.constantFrom(...HOSTILE, ...'`` ` a 1 . , : ( ) [ ] \\ <b> * - @a'.split(' '), ' ', ' ');
    const names = fc.array(piece, { minLength: 1, maxLength: 8 }).map((pieces) => pieces.join(''));
    fc.assert(
      fc.property(
        names.filter((name) => name.trim() !== ''),
        expectText,
      ),
      { seed: 1, numRuns: 300 },
    );
  });
});

describe('a comment stays within its limit', () => {
  const wordy = (i) => finding({ message: `fault ${i}: ${'model.layers.0.mlp '.repeat(12)}`, new: true });
  const broken = (checkpoints, findings) =>
    report(times(checkpoints, (i) => checkpoint(times(findings, wordy), { path: `model-${i}/index.json` })));

  function fitted(own, command = undefined) {
    const text = comment(own, command);
    expect(Buffer.byteLength(text)).toBeLessThanOrEqual(COMMENT_BYTES);
    expect(text.split('<details').length).toBe(text.split('</details>').length);
    expect(text).toMatch(/^### ❌/);
    return text;
  }

  test.each([1, 3, 40])('and names fifty checkpoints with %i errors each', (findings) => {
    const text = fitted(broken(50, findings));
    expect(text.match(/^#### ❌ `model-/gm)).toHaveLength(50);
    expect(text).toContain('Reproduce:');
  });

  test.each([
    [1, 2000, /^- \*\*New error/gm, /no room here for ([\d,]+) more errors/],
    [2000, 1, /^#### ❌ `model-/gm, /no room here for ([\d,]+) more checkpoints/],
  ])('and counts what it leaves out of %i checkpoints with %i errors', (checkpoints, findings, item, rest) => {
    const text = fitted(broken(checkpoints, findings));
    expect(text.match(item).length + Number(rest.exec(text)[1].replace(',', ''))).toBe(2000);
  });

  test('and keeps the gravest', () => {
    const warnings = times(500, (i) => ({ ...wordy(i), severity: 'warning' }));
    const worst = checkpoint([...warnings, finding({ message: 'the cause' })]);
    const text = fitted(report([...times(200, () => checkpoint(warnings.slice(0, 2))), worst]));
    expect(text.split('<details')[0]).toContain('the cause');
  });

  test('with endless names', () => {
    const name = '\x1b'.repeat(100_000);
    expect(fitted(reportNaming(name), name)).toContain('Reproduce:');
    const crowded = { ...reportNaming(name), notes: times(50, () => name) };
    expect(fitted(crowded, name)).toContain('no room here');
  });
});

describe('every error comes once, and before any warning', () => {
  const some = (length, severity, name) =>
    times(length, (i) => finding({ severity, message: `${name} ${i} ${'of the model '.repeat(10)}` }));

  test.each([
    [2, 1, 1],
    [8, 7, 3],
    [30, 4, 40],
    [2, 100, 500],
  ])('in %i checkpoints with %i errors and %i warnings each', (checkpoints, errors, warnings) => {
    const own = report(
      times(checkpoints, (i) =>
        checkpoint([...some(errors, 'error', `fault ${i}`), ...some(warnings, 'warning', 'doubt')], { path: `${i}` }),
      ),
      { findings: some(1, 'error', 'fault 99') },
    );
    const text = comment(own);
    const faults = text.split(/\*\*Warning|<details/)[0].match(/fault \d+ \d+/g);
    expect([faults.length, new Set(faults).size]).toEqual([own.summary.errors, own.summary.errors]);
    expect(text).not.toMatch(/\*\*Warning.*\*\*Error/s);
    const lacking = Number(/no room here for ([\d,]+) more warnings/.exec(text)?.[1].replace(',', '') ?? 0);
    expect(text.split('**Warning').length - 1 + lacking).toBe(own.summary.warnings);
  });

  test('also an old error before a new warning', () => {
    const both = [finding({ severity: 'warning', new: true }), finding({ new: false })];
    expect(comment(report(both.map((one) => checkpoint([one]))))).toMatch(/<details open>.*\*\*Error.*New warning/s);
  });

  test('and a fault of its own before the repeats of another', () => {
    const same = times(2000, (i) => checkpoint([finding()], { path: `${i}` }));
    expect(comment(report([...same, checkpoint([finding({ message: 'unlike the rest' })])]))).toContain('unlike the');
  });
});

test('notes are all shown while they fit, and counted when they do not', () => {
  const notes = (length) => times(length, (i) => `note ${i} ${'hid a finding '.repeat(50)}end`);
  expect(comment(report([], { notes: notes(30) })).match(/^> note.*end$/gm)).toHaveLength(30);
  const text = comment(report([], { notes: notes(300) }));
  expect(text.match(/^> note/gm).length + Number(/no room here for (\d+) more notes/.exec(text)[1])).toBe(300);
});

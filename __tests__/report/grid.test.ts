import { expect, test } from '@jest/globals';
import MarkdownIt from 'markdown-it';
import { rangesMarkdown, rangesText } from '../../src/report/load-ranges.js';
import { COMMENT_BYTES, reportMarkdown } from '../../src/report/markdown.js';
import { reportText } from '../../src/report/text.js';
import { checkpoint, finding, HOSTILE, report } from '../support/reports.js';

const parser = new MarkdownIt({ html: true, linkify: true });
const tokensOf = (text) => parser.parse(text, {}).flatMap((token) => token.children ?? [token]);
const verdicts = (...statuses) => statuses.map((status, i) => ({ target: `t@${i}`, label: `t ${i}`, status }));
const gridOf = (checkpoints) => report(checkpoints, { targets: ['t@0', 't@1'] });
const rangeNaming = (name) => {
  const span = { from: '1.0', to: '1.1', status: 'fails' };
  return { ...span, causes: [{ ...span, message: name, part: name }] };
};

test('the grid stands under the findings, with what fails first', () => {
  const text = reportMarkdown(
    gridOf([
      checkpoint([], { path: 'a', targets: verdicts('loads', 'not-applicable') }),
      checkpoint([finding()], { path: 'b', targets: verdicts('fails', 'unknown') }),
    ]),
  );
  const grid = [
    '| Checkpoint | t 0 | t 1 |',
    '| --- | --- | --- |',
    '| `b` | ❌ fails | ❔ unknown |',
    '| `a` | ✅ loads | – |',
  ];
  expect(text.indexOf(grid.join('\n'))).toBeGreaterThan(text.indexOf('a shard is missing'));
});

test('the grid and the lost ranges give way to errors, and what is left out is counted', () => {
  const many = Array.from({ length: 400 }, (_, i) =>
    checkpoint(i < 100 ? [finding({ message: `error ${i}` })] : [], {
      path: `${'long/'.repeat(30)}${i}`,
      targets: verdicts('loads', 'fails'),
      narrowed: [{ loader: 't', ...rangeNaming('cause') }],
    }),
  );
  const text = reportMarkdown(gridOf(many), { maxBytes: COMMENT_BYTES });
  expect(Buffer.byteLength(text)).toBeLessThanOrEqual(COMMENT_BYTES);
  expect(text.match(/\*\*Error\*\*/g)).toHaveLength(100);
  const leftOut = (noun) => Number(new RegExp(`no room here for (\\d+) more ${noun}`).exec(text)[1]);
  expect(text.match(/^\| `long/gm).length + leftOut('rows')).toBe(400);
  expect(text.match(/no longer loads/g).length + leftOut('lost ranges')).toBe(400);
});

test.each([...HOSTILE, 'a|b', 'a\\|b|<b>', 'a\\\\|b'])('%j stays text', (hostile) => {
  function outputs(name) {
    const narrowed = [{ loader: 't', ...rangeNaming(name) }];
    const own = gridOf([checkpoint([], { path: name, targets: verdicts('loads', 'fails'), narrowed })]);
    const loaders = [{ loader: 't', with: [], ranges: [rangeNaming(name)] }];
    const entries = [{ path: name, parts: [name], skipped: [name], loaders }];
    const markup = tokensOf(`${reportMarkdown(own)}\n${rangesMarkdown(entries, name)}`)
      .filter(({ type }) => type !== 'text' && type !== 'code_inline')
      .map(({ type, content }) => [type, content]);
    const text = reportText(own) + rangesText(entries, name);
    return { markup, lines: text.split('\n').length, hasEscape: text.includes('\x1b') };
  }
  expect(outputs(hostile)).toEqual(outputs('name'));
  const row = reportMarkdown(gridOf([checkpoint([], { path: hostile, targets: verdicts('loads', 'fails') })]));
  expect(tokensOf(row).map(({ content }) => content)).toEqual(expect.arrayContaining(['✅ loads', '❌ fails']));
});

import type { Diff } from '../engine/diff-types.js';
import { printable } from '../util/printable.js';

// A prompt is untrusted text. A mark ends each line, so that spaces and a last newline show.

const linesOf = (prompt: string): string[] =>
  prompt
    .split('\n')
    .map((line, i, { length }) => printable(line) + (i < length - 1 ? '↵' : ''))
    .filter((line, i) => line || !i);

/** Behind a bar, so that no line can pass for one of the report. */
export const promptLines = (label: string, prompt: string): string[] =>
  linesOf(prompt).map((line, i) => `${i ? ' '.repeat(label.length) : label} | ${line}`.trimEnd());

/** The two sides of the first prompt that changed. */
function sidesOf({ changes }: Diff): [label: string, prompt: string][] {
  const { from, to } = changes.find((change) => change.kind === 'prompt' && change.names) ?? {};
  return Object.entries({ before: from, after: to }).flatMap(([label, prompt]) =>
    prompt === undefined ? [] : [[label, prompt]],
  );
}

export const promptChangeText = (diff: Diff): string[] =>
  sidesOf(diff).flatMap(([label, prompt]) => ['', ...promptLines(`  prompt ${label.padEnd(6)}`, prompt)]);

/** Each in a code block whose fence is longer than any run of backticks in it. */
export const promptChangeMarkdown = (diff: Diff): string[] =>
  sidesOf(diff).flatMap(([label, prompt]) => {
    const fence = '`'.repeat(Math.max(2, ...(prompt.match(/`+/g) ?? []).map(({ length }) => length)) + 1);
    return [`Prompt ${label}:`, '', `${fence}text`, ...linesOf(prompt), fence, ''];
  });

import { spawnSync } from 'node:child_process';
import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { readPointer } from '../../src/formats/pointer.js';
import { scratch, write } from '../support/files.js';
import { ACCEPTED, OID, REFUSED } from '../support/pointers.js';

const cwd = scratch();

function isPointerToGitLfs(text) {
  write(cwd, 'pointer', text);
  const { status, error } = spawnSync('git-lfs', ['pointer', '--check', '--file=pointer'], { cwd, env: process.env });
  if (status !== 0 && status !== 1) throw error ?? new Error(`git-lfs ended with ${status}`);
  return status === 0;
}

test('git-lfs agrees with the lists of pointers', () => {
  expect(ACCEPTED.filter((text) => !isPointerToGitLfs(text))).toEqual([]);
  expect(REFUSED.filter(isPointerToGitLfs)).toEqual([]);
});

test('and with us on pointers that are edited at random', () => {
  const insertion = fc.constantFrom(
    '',
    ...' \t\r\n\v\0+-0aA:\u0085\u2028\ufeff',
    `ext-1-z sha256:${OID}\n`,
    'size 1\n',
  );
  const edits = fc.record({ text: fc.constantFrom(...ACCEPTED), insertion, place: fc.nat(), cut: fc.nat(1) });
  const texts = fc.sample(edits, { seed: 1, numRuns: 400 }).map(({ text, insertion, place, cut }) => {
    // An edit in the middle of a word is nearly always refused, and shows little.
    const places = [...text.matchAll(/\b|$|^/gm)].map(({ index }) => index);
    const at = places[place % places.length];
    return text.slice(0, at) + insertion + text.slice(at + cut);
  });
  const accepted = texts.filter(isPointerToGitLfs);
  expect(accepted.length).toBeGreaterThan(20);
  expect(texts.filter((text) => readPointer(text))).toEqual(accepted);
});

import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { readJson } from '../../src/formats/json/json.js';
import { mergeError } from '../../src/formats/tokenizer/merges.js';
import { readSentencePiece } from '../../src/formats/tokenizer/sentencepiece.js';
import { readTokenizerJson } from '../../src/formats/tokenizer/tokenizer-json.js';
import { listedVocabulary } from '../../src/formats/tokenizer/vocabulary.js';
import { sentencePiece } from '../support/chat.js';

const SEEDED = { seed: 1, numRuns: 200 };

test('hashed merges agree with looking each token up', () => {
  const token = fc.stringMatching(/^[ab▁]{1,3}$/);
  fc.assert(
    fc.property(fc.array(token), fc.array(fc.tuple(token, token)), (tokens, merges) => {
      const wrong = merges.findIndex((pair) => ![...pair, pair.join('')].every((part) => tokens.includes(part)));
      for (const written of [merges, merges.map((pair) => pair.join(' '))]) {
        expect(mergeError(written, listedVocabulary(tokens))?.index ?? -1).toBe(wrong);
      }
    }),
    SEEDED,
  );
});

test('a join drops the prefix of a continuing token', () => {
  expect(mergeError([['a', '##b']], listedVocabulary(['a', '##b', 'ab']), '##')).toBeUndefined();
});

test('a SentencePiece model is read whole, and refused wherever it is cut', () => {
  const bytes = sentencePiece(['<unk>', '<s>', '▁é']);
  expect(readSentencePiece(bytes).vocabulary.tokens).toEqual(['<unk>', '<s>', '▁é']);
  for (let end = 0; end < bytes.length; end++) expect(readSentencePiece(bytes.subarray(0, end)).fault).toBeDefined();
});

test('any bytes and any JSON give a vocabulary or a fault', () => {
  const json = fc.jsonValue({ maxDepth: 2 });
  const model = fc.record({ vocab: fc.oneof(json, fc.constant({ a: 0 })), merges: json });
  fc.assert(
    fc.property(fc.uint8Array(), fc.record({ model, post_processor: json }), (bytes, file) => {
      for (const read of [readSentencePiece(bytes), readTokenizerJson({ value: file, text: '' })]) {
        expect(read.fault ?? read.vocabulary).toBeDefined();
      }
    }),
    SEEDED,
  );
});

test('names of Object are ordinary tokens', () => {
  const { vocabulary } = readTokenizerJson(readJson(Buffer.from('{"model":{"vocab":{"__proto__":0},"merges":[]}}')));
  expect([vocabulary.idOf('__proto__'), vocabulary.idOf('constructor')]).toEqual([0, undefined]);
});

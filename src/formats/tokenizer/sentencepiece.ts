import { asBuffer, decode } from '../text.js';
import { listedVocabulary, type Read, type Vocabulary } from './vocabulary.js';

// A SentencePiece model is a protocol buffer. Field 1 repeats for each piece, and holds its text as its own field 1.
// The trainer's settings, field 2, follow the last piece.
const [PIECE, TRAINER] = [1, 2];
const [VARINT, FIXED_64, SIZED, FIXED_32] = [0, 1, 2, 5];

interface Field {
  readonly number: number;
  readonly start: number;
  readonly end: number;
}

function fieldAt(bytes: Uint8Array, offset: number): Field | undefined {
  let at = offset;
  const varint = (): number => {
    let value = 0;
    for (let scale = 1; scale < 2 ** 70; scale *= 128) {
      const byte = bytes[at++] ?? 0;
      value += (byte & 127) * scale;
      if (byte < 128) break;
    }
    return value;
  };
  const tag = varint();
  const type = tag % 8;
  if (type === VARINT) varint();
  const size = type === SIZED ? varint() : type === FIXED_32 ? 4 : type === FIXED_64 ? 8 : type === VARINT ? 0 : -1;
  return size < 0 || tag < 8 ? undefined : { number: Math.floor(tag / 8), start: at, end: at + size };
}

export function readSentencePiece(bytes: Uint8Array): Read<{ vocabulary: Vocabulary }> & { isCut?: boolean } {
  const buffer = asBuffer(bytes);
  const pieces: string[] = [];
  let isWhole = false;
  for (let at = 0; at < bytes.length; ) {
    const field = fieldAt(bytes, at);
    const text = field?.number === PIECE ? fieldAt(bytes, field.start) : undefined;
    if (!field || (!pieces.length && !text)) return { fault: { cause: 'is not a SentencePiece model' } };
    at = field.end;
    if (text) pieces.push(buffer.toString('utf8', text.start, Math.min(text.end, at)));
    isWhole = at <= bytes.length && (isWhole || field.number === TRAINER);
  }
  if (!isWhole) return { fault: { cause: bytes.length ? 'is cut short' : 'is empty' }, isCut: true };
  return { vocabulary: listedVocabulary(pieces) };
}

/** tiktoken's ranks go by the same file name: a token in base 64 and its id on each line. */
export const isTiktoken = (bytes: Uint8Array): boolean => /^[\w+/]+=* \d+\r?\n/.test(decode(bytes.subarray(0, 200)));

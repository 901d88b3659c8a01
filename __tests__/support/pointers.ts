import { pointerText } from '../../scripts/checkpoints.js';

export const OID = 'ab'.repeat(32);
export const POINTER = pointerText(OID, 1234);

const [VERSION, OID_LINE, SIZE] = POINTER.split('\n');
const extension = (key, value = `sha256:${OID}`) => `ext-${key} ${value}`;
const lines = (...all) => `${all.join('\n')}\n`;
const sized = (size) => lines(VERSION, OID_LINE, `size ${size}`);

// The end-to-end tests hold both lists against git-lfs.

export const ACCEPTED = [
  POINTER,
  POINTER.trim(),
  POINTER.replaceAll('\n', '\r\n'),
  POINTER.replaceAll('\n', '\n\n'),
  ` \t\n${POINTER}\u0085\u00a0`,
  POINTER.replace('git-lfs', 'hawser'),
  lines('version http://git-media.io/v/2', OID_LINE, SIZE),
  ...['+12', '0012', '0', '-0', '9223372036854775807'].map(sized),
  lines(extension('0-a'), VERSION, extension('1-b.c'), OID_LINE, extension('2-d'), SIZE),
  lines(VERSION, extension('0-a', 'junk'), extension('0-a'), OID_LINE, SIZE),
];

export const CONFLICTED = lines(
  VERSION,
  '<<<<<<< HEAD',
  OID_LINE,
  SIZE,
  '=======',
  OID_LINE,
  'size 9',
  '>>>>>>> topic',
);

export const REFUSED = [
  CONFLICTED,
  `\ufeff${POINTER}`,
  `${POINTER}\0`,
  POINTER + POINTER,
  POINTER.replaceAll('\n', '\r'),
  POINTER.replaceAll('\n', '\r\r\n'),
  POINTER.replaceAll('\n', ' \n'),
  POINTER.replace(OID, OID.toUpperCase()),
  POINTER.replace(OID, OID.slice(1)),
  lines(VERSION, SIZE, OID_LINE),
  lines(VERSION, OID_LINE),
  lines(VERSION, OID_LINE, OID_LINE, SIZE),
  lines(VERSION, ' ', OID_LINE, SIZE),
  lines(VERSION, 'name model', OID_LINE, SIZE),
  lines(VERSION, OID_LINE, SIZE, '# a note'),
  ...['-1', '1e3', '1_000', ' 12', '9223372036854775808'].map(sized),
  lines(VERSION, OID_LINE, SIZE, extension('0-a')),
  lines(VERSION, extension('0-a'), extension('0-b'), OID_LINE, SIZE),
  lines(VERSION, extension('10-a'), OID_LINE, SIZE),
  lines(VERSION, extension('0-a', 'junk'), OID_LINE, SIZE),
];

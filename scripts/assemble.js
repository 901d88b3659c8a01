// Assembles the scanner's inner loop, so that the bundles hold it as text and need no file beside them.
import { readFileSync, writeFileSync } from 'node:fs';
import wabt from 'wabt';

const SOURCE = 'src/sources/scan/count.wat';

const module = (await wabt()).parseWat(SOURCE, readFileSync(SOURCE, 'utf8'), { threads: true });
module.validate({ threads: true });
const text = Buffer.from(module.toBinary({}).buffer).toString('base64');
writeFileSync(
  'src/generated/count-wasm.ts',
  `// Generated from ${SOURCE} by scripts/assemble.js.\nexport const COUNT_WASM = '${text}';\n`,
);

// Compiles schemas/ to plain functions, because running ajv's compiler would triple the command's start-up.
import { readFileSync, writeFileSync } from 'node:fs';
import { Ajv } from 'ajv';
import standalone from 'ajv/dist/standalone/index.js';

for (const name of ['entry', 'index', 'settings']) {
  const ajv = new Ajv({
    allErrors: true,
    allowUnionTypes: true,
    // One function for each definition, and not a copy of it at every use.
    inlineRefs: false,
    loopRequired: 2,
    code: { source: true, esm: true, lines: true },
  });
  const validate = ajv.compile(JSON.parse(readFileSync(`schemas/${name}.schema.json`, 'utf8')));
  const banner = `// Generated from schemas/${name}.schema.json by scripts/validators.js.\n// @ts-nocheck\n`;
  writeFileSync(`src/generated/${name}-schema.ts`, `${banner}${standalone(ajv, validate)}\n`);
}

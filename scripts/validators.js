// Compiles schemas/ to plain functions, because running ajv's compiler would triple the command's start-up.
import { readFileSync, writeFileSync } from 'node:fs';
import { Ajv } from 'ajv';
import standalone from 'ajv/dist/standalone/index.js';

/** The rule ids and targets in the settings' schema are for editors. The product has better words for a wrong one. */
function withoutSuggestions(schema) {
  const { text, rules, target } = schema.definitions;
  const { type, items } = target;
  const plain = { ruleId: text, targetName: text, rules: { ...rules, properties: undefined }, target: { type, items } };
  return { ...schema, definitions: { ...schema.definitions, ...plain } };
}

/** They are for the docs and for editors, and would be bundled with the validator. */
const withoutDescriptions = (key, value) => (key === 'description' ? undefined : value);

for (const name of ['entry', 'index', 'settings']) {
  const ajv = new Ajv({
    allErrors: true,
    allowUnionTypes: true,
    // One function for each definition, and not a copy of it at every use.
    inlineRefs: false,
    loopRequired: 2,
    code: { source: true, esm: true, lines: true },
  });
  const schema = JSON.parse(readFileSync(`schemas/${name}.schema.json`, 'utf8'), withoutDescriptions);
  const validate = ajv.compile(name === 'settings' ? withoutSuggestions(schema) : schema);
  const banner = `// Generated from schemas/${name}.schema.json by scripts/validators.js.\n// @ts-nocheck\n`;
  writeFileSync(`src/generated/${name}-schema.ts`, `${banner}${standalone(ajv, validate)}\n`);
}

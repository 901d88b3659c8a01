// Lists the rule ids and targets in the settings' schema, so that editors complete them.
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { probedReleases } from '../../.build/data/releases.js';
import { LOADERS } from '../../.build/loaders/index.js';
import { docsOf } from '../../.build/report/rule-page.js';
import { knownRules } from '../../.build/rules/known.js';

const FILE = 'schemas/settings.schema.json';

/** A plugin's rule, or a release that was not probed, is valid too. */
const suggesting = (names) => ({ anyOf: [{ enum: names }, { $ref: '#/definitions/text' }] });

export function writeSettingsSchema() {
  const schema = JSON.parse(readFileSync(FILE, 'utf8'));
  const { definitions } = schema;
  const releasesOf = (id) => probedReleases(id).map((release) => `${id}@${release}`);
  definitions.rules.properties = Object.fromEntries(
    knownRules().map((rule) => [
      rule.id,
      { description: docsOf(rule).summary, ...definitions.rules.additionalProperties },
    ]),
  );
  definitions.ruleId = suggesting(knownRules().map(({ id }) => id));
  definitions.targetName = suggesting(LOADERS.flatMap(({ id }) => [id, ...releasesOf(id).reverse()]));
  writeFileSync(FILE, JSON.stringify(schema));
  execFileSync(process.execPath, ['node_modules/@biomejs/biome/bin/biome', 'format', '--write', FILE]);
}

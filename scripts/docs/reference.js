// The blocks that are made from the code, the schemas, the manifests and the data, by name.
import { readdirSync, readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { WORKFLOW } from '../../.build/commands/init/workflow.js';
import { probedReleases } from '../../.build/data/releases.js';
import { LIMITS } from '../../.build/formats/limits.js';
import { LOADERS } from '../../.build/loaders/index.js';
import { REPOSITORY, VERSION } from '../../.build/util/project.js';
import { digits } from '../../.build/util/words.js';
import { membersOf, taggedLimits, typeTables } from './comments.js';
import { code, table } from './markdown.js';

const parsed = (file) => parse(readFileSync(file, 'utf8'));

/** A row for each key that has a description, at any depth. `*` stands for a name, and `[]` for an item of a list. */
function keyRows(schema, node = schema, path = '') {
  const { items, properties = {}, additionalProperties } = node;
  const pathTo = (key) => (path ? `${path}.${key}` : key);
  const keys = Object.entries(properties).flatMap(([key, value]) => {
    const { description } = { ...schema.definitions[value.$ref?.split('/').at(-1)], ...value };
    return description ? [[code(pathTo(key)), description], ...keyRows(schema, value, pathTo(key))] : [];
  });
  return [
    ...keys,
    ...(items ? keyRows(schema, items, `${path}[]`) : []),
    ...(additionalProperties ? keyRows(schema, additionalProperties, pathTo('*')) : []),
  ];
}

function keyTable(name, definition) {
  const schema = parsed(`schemas/${name}.schema.json`);
  return table(['Key', 'Meaning'], keyRows(schema, schema.definitions[definition]));
}

const limitTable = (limits) =>
  table(
    ['At most', 'Of'],
    limits.map(({ value, doc }) => [digits(value), doc]),
  );

function catalogueRow(library, folder) {
  const entries = readdirSync(folder).filter((name) => name.endsWith('.json'));
  const classes = entries.map((name) => Object.keys(JSON.parse(readFileSync(`${folder}/${name}`)).classes ?? {}));
  const counts = [entries, classes.filter((names) => names.length), classes.flat()].map(({ length }) => digits(length));
  return [`${library} ${probedReleases(library).at(-1)}`, ...counts];
}

export const REFERENCE_BLOCKS = {
  catalogue: () =>
    table(
      ['Library', 'Entries', 'With tensors', 'Classes'],
      [catalogueRow('transformers', 'data/catalogue'), catalogueRow('diffusers', 'data/catalogue/diffusers')],
    ),
  workflow: () => `\`\`\`yaml\n${WORKFLOW}\`\`\``,
  precommit: () =>
    `\`\`\`yaml\nrepos:\n  - repo: https://github.com/${REPOSITORY}\n    rev: v${VERSION}\n    hooks:\n      - id: shard-lint\n\`\`\``,
  formats: () =>
    table(
      ['`--format`', 'Output'],
      membersOf('report/formats.ts', 'FORMATS').map(({ name, doc }) => [code(name), doc]),
    ),
  loaders: () =>
    table(
      ['Loader', 'Releases that were probed'],
      LOADERS.map(({ id }) => [code(id), probedReleases(id).join(', ')]),
    ),
  settings: () => keyTable('settings'),
  entry: () => keyTable('entry'),
  class: () => keyTable('entry', 'class'),
  inputs: () =>
    table(
      ['Input', 'Default', 'Meaning'],
      Object.entries(parsed('action.yml').inputs).map(([name, input]) => [
        code(name),
        input.default ? code(input.default) : '',
        input.description,
      ]),
    ),
  outputs: () =>
    table(
      ['Output', 'Value'],
      Object.entries(parsed('action.yml').outputs).map(([name, { description }]) => [code(name), description]),
    ),
  hooks: () =>
    table(
      ['Hook id', 'Does'],
      parsed('.pre-commit-hooks.yaml').map(({ id, description }) => [code(id), description]),
    ),
  reportJson: () =>
    typeTables({
      'engine/report.ts': ['Report', 'CheckpointReport', 'Finding', 'TargetVerdict', 'Skipped', 'Narrowing', 'Hidden'],
      'facts/context.ts': ['BaseModelUsed'],
      'facts/deep/progress.ts': ['DeepTotals'],
    }),
  targetsJson: () =>
    typeTables({
      'commands/targets.ts': ['Compatibility', 'LoaderRanges'],
      'engine/report.ts': ['LoadRange', 'Cause', 'Span'],
      'expect/vllm/tensor-parallel.ts': ['TensorParallel'],
    }),
  reviewJson: () =>
    typeTables({
      'engine/diff-types.ts': ['Diff', 'Change', 'Outline', 'FolderOutline'],
      'commands/inspect.ts': ['Inspection'],
      'commands/review/layer-map.ts': ['LayerMap'],
    }),
  options: () => typeTables({ 'settings/options.ts': ['LintOptions', 'ReadOptions'] }),
  rule: () =>
    typeTables({
      'plugins/types.ts': ['Rule', 'Problem', 'Skip'],
      'engine/report.ts': ['RulePage'],
      'facts/checkpoint.ts': ['Facts'],
    }),
  cases: () => typeTables({ 'plugins/tester/cases.ts': ['Cases', 'Case', 'InvalidCase', 'Setup'] }),
  inputLimits: () =>
    limitTable(membersOf('formats/limits.ts', 'LIMITS').map(({ name, doc }) => ({ doc, value: LIMITS[name] }))),
  otherLimits: () => limitTable(taggedLimits()),
};

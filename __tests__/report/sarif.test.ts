import { expect, test } from '@jest/globals';
import Ajv from 'ajv-draft-04';
import { awq, INDEX, llama, shardName, without } from '../../scripts/checkpoints.js';
import { lint } from '../../src/index.js';
import { reportSarif } from '../../src/report/sarif.js';
import { editText, PROJECT, read, remove, saved } from '../support/files.js';
import { checkpoint, finding, HOSTILE, report, reportNaming } from '../support/reports.js';

const schema = read(PROJECT, 'node_modules/@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json');
const formats = { uri: URL.canParse, 'uri-reference': /^([\w.~:/@-]|%[\da-f]{2})+$/i, 'date-time': true };
const validate = new Ajv({ strict: false, unicodeRegExp: false, formats }).compile(JSON.parse(schema));

/** The one run of a log that the schema accepts. */
function validRun(linted) {
  const log = JSON.parse(reportSarif(linted, (file) => file));
  validate(log);
  expect(validate.errors).toBeNull();
  return log.runs[0];
}

const damaged = (...lost) => lost.reduce(without, awq(llama({ num_hidden_layers: 8 })));
const fingerprints = async (cwd) => validRun(await lint({ cwd })).results.map((result) => result.partialFingerprints);

test('a real report is valid, and its results say where', async () => {
  const linted = await lint({ cwd: remove(saved(llama()), shardName(2, 3)) });
  const [{ line, column, endColumn }] = linted.checkpoints[0].findings;
  const region = { startLine: line, startColumn: column, endColumn };
  expect(validRun(linted).results).toMatchObject([
    {
      ruleId: 'missing-shard',
      level: 'error',
      locations: [{ physicalLocation: { artifactLocation: { uri: INDEX }, region } }],
    },
  ]);
});

test('every rule, a plugin rule too, has the texts that code scanning demands', () => {
  const { rules } = validRun(report([checkpoint([finding({ rule: 'team/rule' })])])).tool.driver;
  expect(rules.map(({ id }) => id)).toEqual(expect.arrayContaining(['missing-shard', 'team/rule']));
  for (const { shortDescription, fullDescription, help } of rules) {
    for (const { text } of [shortDescription, fullDescription]) expect(text).toMatch(/^.{1,1024}$/s);
    expect(help.text).toContain(shortDescription.text);
  }
});

test('fingerprints tell findings apart, and survive reformatting, resharding and a fault that grows', async () => {
  const lost = [
    'model.layers.1.input_layernorm',
    'model.layers.2.mlp.up_proj.scales',
    'model.layers.3.mlp.up_proj.qzeros',
  ];
  const first = await fingerprints(saved(damaged(...lost)));
  expect(new Set(first.map((prints) => prints['shardLint/v1'])).size).toBe(3);
  expect(first.filter((prints) => 'primaryLocationLineHash' in prints)).toEqual([]);
  const moved = editText(saved(damaged(...lost), { shards: 5 }), INDEX, (text) => JSON.stringify(JSON.parse(text)));
  expect(await fingerprints(moved)).toEqual(first);
  expect(await fingerprints(saved(damaged(...lost, 'model.layers.5.mlp.up_proj.scales')))).toEqual(first);
});

test('the same fault in two checkpoints is two alerts, each marked against the base', () => {
  const both = [true, false].map((isNew) => checkpoint([finding({ new: isNew })], { path: String(isNew) }));
  const [a, b] = validRun(report(both)).results;
  expect(a.partialFingerprints).not.toEqual(b.partialFingerprints);
  expect([a.baselineState, b.baselineState]).toEqual(['new', 'unchanged']);
});

test('a file on the Hub gets a relative path, and the line hash that upload-sarif cannot compute', () => {
  const file = `hf://org/model/${INDEX}`;
  expect(validRun(report([checkpoint([finding({ file })], { path: file })])).results).toMatchObject([
    {
      message: { text: expect.stringContaining(file) },
      locations: [{ physicalLocation: { artifactLocation: { uri: `hf/org/model/${INDEX}` } } }],
      partialFingerprints: { primaryLocationLineHash: expect.any(String) },
    },
  ]);
});

test('brackets make no link and braces no placeholder', () => {
  const [{ message }] = validRun(report([checkpoint([finding({ message: '[a](b) {0}' })])])).results;
  expect(message.text).toBe('\\[a\\](b) {{0}}. Fix: add it');
});

test.each(HOSTILE)('%j stays text, and its path a path', (name) => {
  const [{ message, locations }] = validRun(reportNaming(name)).results;
  expect(message.text).not.toMatch(/[\p{Cc}\p{Bidi_Control}]|(?<!\\)\[/u);
  expect(decodeURIComponent(locations[0].physicalLocation.artifactLocation.uri)).toBe(name.toWellFormed());
});

test.each([shardName(2, 3), 'pytorch_model.bin', 'model.gguf', 'shard.pkl'])(
  '%s gets no line, which would have upload-sarif hash all of it',
  (file) => {
    const whole = (name) => finding({ file: name, line: 1, column: 1, endColumn: undefined, excerpt: undefined });
    const [weights, config] = validRun(report([checkpoint([whole(file), whole('config.json')])])).results;
    expect(weights.locations).toEqual([{ physicalLocation: { artifactLocation: { uri: file } } }]);
    expect(weights.partialFingerprints).toHaveProperty('primaryLocationLineHash');
    expect(config.locations[0].physicalLocation.region.startLine).toBe(1);
  },
);

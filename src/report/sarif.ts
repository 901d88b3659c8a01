import type { Log, ReportingDescriptor, Result } from 'sarif';
import { type Finding, findingsOf, type Report } from '../engine/report.js';
import { knownRules } from '../rules/known.js';
import { isHubPath } from '../util/paths.js';
import { printable } from '../util/printable.js';
import { DOCS_URL, VERSION } from '../util/project.js';
import { shortenAdvice } from '../util/shell.js';
import { shorten } from '../util/words.js';
import { explainCommand } from './explain-command.js';
import { withFingerprints } from './fingerprint.js';
import { jsonText } from './json.js';
import { ruleUrl, urlPath } from './markdown-text.js';
import { docsOf } from './rule-page.js';
import { skips, targetLabels } from './wording.js';

/** GitHub refuses a longer one. */
const MAX_DESCRIPTION = 1024;

const TEXT_FILE = /\.(json|jinja|txt|py|md)$/;

/** In a SARIF message, square brackets make a link and braces a placeholder. */
const plainText = (text: string): string =>
  printable(shortenAdvice(text, 2000))
    .replace(/[\\[\]]/g, '\\$&')
    .replace(/[{}]/g, '$&$&');

function descriptorOf(id: string, plugins?: readonly string[]): ReportingDescriptor {
  const rule = knownRules().find((known) => known.id === id);
  const { summary = `The rule ${id}, from a plugin.`, why = summary } = rule ? docsOf(rule) : {};
  const explain = explainCommand(id, plugins);
  return {
    id,
    shortDescription: { text: shorten(summary, MAX_DESCRIPTION) },
    fullDescription: { text: shorten(why, MAX_DESCRIPTION) },
    help: { text: `${summary} ${why}${explain ? ` Run: ${explain}` : ''}` },
    ...(rule && { helpUri: ruleUrl(id), defaultConfiguration: { level: rule.severity } }),
  };
}

function resultOf(finding: Finding, fingerprint: string, pathOf: (file: string) => string): Result {
  const { rule, severity, message, help, file, line, column, endColumn } = finding;
  // Code scanning takes only paths in the repository, so a file on the Hub gets one, and its address is in the text.
  const uri = urlPath(isHubPath(file) ? file.replace('://', '/') : pathOf(file));
  const address = isHubPath(file) ? `${file}: ` : '';
  // Given a line, upload-sarif hashes the whole file, which takes minutes for a shard.
  const region =
    finding.excerpt || TEXT_FILE.test(file) ? { startLine: line, startColumn: column, endColumn } : undefined;
  return {
    ruleId: rule,
    level: severity,
    message: { text: plainText(`${address}${message}. Fix: ${help}`) },
    locations: [{ physicalLocation: { artifactLocation: { uri }, region } }],
    // upload-sarif computes primaryLocationLineHash from the line, and warns of any other value that it finds there.
    partialFingerprints: {
      'shardLint/v1': fingerprint,
      ...((isHubPath(file) || !region) && { primaryLocationLineHash: `${fingerprint}:1` }),
    },
    ...(finding.new !== undefined && { baselineState: finding.new ? 'new' : 'unchanged' }),
  };
}

/** `pathOf` gives a path from the repository's root. */
export function reportSarif(report: Report, pathOf: (file: string) => string, plugins?: readonly string[]): string {
  const rules = new Set([...knownRules().map(({ id }) => id), ...findingsOf(report).map(({ rule }) => rule)]);
  const notes = [...report.notes, ...skips(report, Infinity).map((reason) => `Not checked: ${reason}`)];
  const log: Log = {
    $schema: 'https://json.schemastore.org/sarif-2.1.0.json',
    version: '2.1.0',
    runs: [
      {
        tool: {
          driver: {
            name: 'shard-lint',
            version: VERSION,
            informationUri: DOCS_URL,
            rules: [...rules].map((id) => descriptorOf(id, plugins)),
          },
        },
        properties: { targets: targetLabels(report) },
        columnKind: 'utf16CodeUnits',
        invocations: [
          {
            executionSuccessful: true,
            toolExecutionNotifications: notes.map((note) => ({ level: 'note', message: { text: plainText(note) } })),
          },
        ],
        results: withFingerprints(report, pathOf).map(({ finding, fingerprint }) =>
          resultOf(finding, fingerprint, pathOf),
        ),
      },
    ],
  };
  return jsonText(log);
}

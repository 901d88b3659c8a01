// A change may exclude, ignore or turn off its own error. The settings hold, and the report says what they hid.

import type { CheckpointReport, Finding, Hidden } from '../engine/report.js';
import { isError } from '../engine/report.js';
import { count, list, shorten } from '../util/words.js';

const keyOf = ({ rule, subject }: Finding): string => `${rule}\0${subject}`;

/** What the earlier settings report of the same tree, and the present ones leave out or lower to a warning. */
export function hiddenIn(earlier: readonly CheckpointReport[], present: readonly CheckpointReport[]): Hidden[] {
  const byPath = new Map(present.map(({ path, findings }) => [path, findings]));
  return earlier.flatMap(({ path, findings }) => {
    const shown = byPath.get(path);
    if (!shown) return { path, excluded: true, findings };
    const all = new Set(shown.map(keyOf));
    const errors = new Set(shown.filter(isError).map(keyOf));
    const gone = findings.filter((finding) => !(finding.severity === 'error' ? errors : all).has(keyOf(finding)));
    return gone.length ? { path, excluded: false, findings: gone } : [];
  });
}

const findingText = ({ severity, rule, message }: Finding): string => `${severity} ${rule} (${shorten(message, 120)})`;

export function hiddenNotes(hidden: readonly Hidden[], settingsFile: string): string[] {
  const lead = `The change to ${settingsFile}`;
  const sound = hidden.filter(({ findings }) => !findings.length).map(({ path }) => path);
  return [
    ...hidden
      .filter(({ findings }) => findings.length)
      .map(({ path, excluded, findings }) => {
        const what = `${count(findings.length, 'finding')}${excluded ? '' : ` in ${path}`}`;
        return `${lead} ${excluded ? `excludes ${path}, which ` : ''}hides ${what}: ${list(findings.map(findingText))}.`;
      }),
    ...(sound.length ? [`${lead} excludes ${list(sound, 10)}.`] : []),
  ];
}

/**
 * Gives a function that makes one figure of a trial, in the form that run.js describes.
 * `describe` words a case that shard-lint got wrong.
 */
export const figureBy = (describe) => (label, least, cases, isRight) => ({
  label,
  least,
  cases: cases.length,
  wrong: cases.filter((one) => !isRight(one)).map(describe),
});

/** For the verdict of an engine, beside the gravest finding. */
export function verdictsText(engine, { verdict, message, findings }) {
  const shown = findings.find(({ severity }) => severity === 'error') ?? findings[0];
  const ours = shown ? `${shown.severity} ${shown.rule}: ${shown.message}` : 'nothing';
  return `\n    ${engine}: ${verdict} ${message}\n    shard-lint: ${ours}`;
}

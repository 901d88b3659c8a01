import { isWithin } from '../base/dotted.js';
import { STAGES, type Topic } from '../rules/rule.js';
import type { Raised } from './run-rules.js';

const rank = ({ rule }: Raised): number => STAGES.indexOf(rule.stage ?? 'files');

/** Which later problems a problem accounts for. By default, those of its topic over the same tensors. */
function explainerOf(cause: Raised): (effect: Raised) => boolean {
  const { about, tensors = [], explains = [] } = cause;
  const claims: { about: Topic; tensors?: ReadonlySet<string> }[] = [
    ...explains,
    ...(about ? [{ about, tensors }] : []),
  ].map((claim) => ({ about: claim.about, tensors: claim.tensors && new Set(claim.tensors) }));
  return (effect) =>
    rank(cause) < rank(effect) &&
    // An old cause must not hide a new effect from --only-new.
    (cause.isNew !== false || !effect.isNew) &&
    claims.some(
      ({ about, tensors }) =>
        about === effect.about &&
        (!tensors || (Boolean(effect.tensors?.length) && effect.tensors?.every((name) => isWithin(tensors, name)))),
    );
}

/** A suspect stands only where an error bears it out, and then takes over that error's tensors. */
export function withSuspectsSettled(problems: readonly Raised[]): Raised[] {
  return problems.flatMap((problem) => {
    if (!problem.isSuspect) return problem;
    const proofs = problems.filter(explainerOf(problem)).filter(({ severity }) => severity === 'error');
    return proofs.length ? { ...problem, tensors: proofs.flatMap(({ tensors = [] }) => tensors) } : [];
  });
}

/** Drops each problem that an earlier one, at least as severe, wholly explains. */
export function foldByCause(problems: readonly Raised[]): readonly Raised[] {
  if (problems.length < 2) return problems;
  const causes = problems.map((cause) => ({ severity: cause.severity, explains: explainerOf(cause) }));
  return problems.filter(
    (effect) =>
      !causes.some(
        ({ severity, explains }) => (severity === 'error' || effect.severity === 'warning') && explains(effect),
      ),
  );
}

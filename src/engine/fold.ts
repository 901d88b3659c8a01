import { getOrInsert } from '../util/collections.js';
import { isWithin, pathsTo } from '../util/dotted.js';
import { STAGES, type Topic } from './problem.js';
import type { Diagnostic } from './run-checks.js';

/** That a problem accounts for later ones of a topic, over some tensors or else over any. */
interface Claim {
  readonly cause: Diagnostic;
  readonly about: Topic;
  readonly tensors?: ReadonlySet<string>;
}

const rank = ({ stage = 'files' }: Diagnostic): number => STAGES.indexOf(stage);

/** By default, a problem accounts for those of its topic over the same tensors. */
function claimsOf(cause: Diagnostic): Claim[] {
  const { about, tensors = [], explains = [] } = cause;
  return [...explains, ...(about ? [{ about, tensors }] : [])].map((claim) => ({
    cause,
    about: claim.about,
    tensors: claim.tensors && new Set(claim.tensors),
  }));
}

const covers = ({ cause, about, tensors }: Claim, effect: Diagnostic): boolean =>
  rank(cause) < rank(effect) &&
  // An old cause must not hide a new effect from --only-new.
  (cause.isNew !== false || !effect.isNew) &&
  about === effect.about &&
  (!tensors || Boolean(effect.tensors?.length && effect.tensors.every((name) => isWithin(tensors, name))));

/** Drops a tentative problem unless it explains an error, whose tensors it then takes over. */
export function keepConfirmed(problems: readonly Diagnostic[]): Diagnostic[] {
  return problems.flatMap((problem) => {
    if (!problem.isTentative) return problem;
    const claims = claimsOf(problem);
    const proofs = problems.filter(
      (effect) => effect.severity === 'error' && claims.some((claim) => covers(claim, effect)),
    );
    return proofs.length ? { ...problem, tensors: proofs.flatMap(({ tensors = [] }) => tensors) } : [];
  });
}

/** Drops each problem that an earlier one, at least as severe and for all its targets, wholly explains. */
export function foldByCause(problems: readonly Diagnostic[]): readonly Diagnostic[] {
  if (problems.length < 2) return problems;
  // Claims are filed by topic and tensor, so that many problems do not cost their square.
  const filed = new Map<Topic | undefined, Map<string | undefined, Claim[]>>();
  for (const claim of problems.flatMap(claimsOf)) {
    const byTensor = getOrInsert(filed, claim.about, () => new Map<string | undefined, Claim[]>());
    for (const name of claim.tensors ?? [undefined]) getOrInsert(byTensor, name, () => []).push(claim);
  }
  return problems.filter((effect) => {
    const explains = (claim: Claim): boolean =>
      (claim.cause.severity === 'error' || effect.severity === 'warning') &&
      effect.targets.every((target) => claim.cause.targets.includes(target)) &&
      covers(claim, effect);
    const [first] = effect.tensors ?? [];
    const names = [undefined, ...(first === undefined ? [] : pathsTo(first))];
    return !names.some((name) => filed.get(effect.about)?.get(name)?.some(explains));
  });
}

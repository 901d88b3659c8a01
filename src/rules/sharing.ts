// An engine such as vLLM meets some of the problems that the checks of transformers and peft find.
import { type LoaderId, newestRelease } from '../data/releases.js';
import type { Check, Impact, Problem } from '../engine/check.js';
import type { Fact } from '../facts/context.js';
import { isInRange, type Version } from '../util/versions.js';
import { releasesWhere } from './each-release.js';

/** Whether a release of the engine meets a problem. */
export type Meets = Fact<(problem: Problem, release: Version) => boolean>;

export const each = (checks: readonly Check[], meets: Meets) => checks.map((check) => [check, meets] as const);

export interface Engine {
  readonly loader: LoaderId;
  readonly shared: ReadonlyMap<Check, Meets>;
  /** The releases of transformers that one of its own may be installed with. Default: the newest. */
  transformersUnder?(release: Version): readonly Version[];
}

/** An impact on the folder's own library, in the releases of the engine that meet it. */
function inEngine(
  { loader: engine, transformersUnder = () => [newestRelease('transformers')] }: Engine,
  { loader, effect: stated, unproven, isAdvisory, isNamedOnly, ...range }: Impact,
  meets: (release: Version) => boolean,
): Impact[] {
  if (!['own', 'transformers', 'peft'].includes(loader) || isNamedOnly || stated === 'policy') return [];
  // Widely used models have these, and only a named transformers makes them errors.
  const effect = isAdvisory ? 'some-uses' : stated;
  const held = (release: Version): boolean[] =>
    loader === 'peft'
      ? [!range.before && !range.with]
      : transformersUnder(release).map((version) => isInRange(version, range));
  const sure = (release: Version): boolean => !held(release).includes(false);
  const where = (holds: (release: Version) => boolean, isSure: boolean): Impact[] =>
    releasesWhere(engine, (release) => holds(release) && meets(release)).map((within) => ({
      ...{ loader: engine, effect, unproven: unproven || !isSure },
      ...within,
    }));
  return [...where(sure, true), ...where((release) => !sure(release) && held(release).includes(true), false)];
}

/** Gives a check that the engine shares its impacts there too. The table holds the checks as their files export them. */
export const sharedWith =
  (...engines: readonly Engine[]) =>
  (check: Check): Check => {
    const sharings = engines.flatMap((engine) => {
      const meeting = engine.shared.get(check);
      if (!meeting) return [];
      const impactsOf = async ({ ask }: Parameters<Meets>[0]) => {
        const meets = await ask(meeting);
        return (problem: Problem & Pick<Check, 'impacts'>) =>
          problem.impacts.flatMap((impact) => inEngine(engine, impact, (release) => meets(problem, release)));
      };
      return { loader: engine.loader, impactsOf };
    });
    return sharings.length ? { ...check, sharedWith: [...(check.sharedWith ?? []), ...sharings] } : check;
  };

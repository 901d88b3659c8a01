// The checks of transformers and peft whose problems vLLM meets too.
import { featureNames, supports } from '../../data/releases.js';
import type { Check, Impact, Problem } from '../../engine/check.js';
import type { Fact } from '../../facts/context.js';
import { isInRange, type Version } from '../../util/versions.js';
import { generationFile } from '../chat/generation-file.js';
import { templateSyntax } from '../chat/template-syntax.js';
import { configExists } from '../config/absent.js';
import { configFields } from '../config/fields.js';
import { fileCase } from '../config/file-case.js';
import { modelType } from '../config/model-type.js';
import { droppedType, olderType } from '../config/older-type.js';
import { releasesWhere } from './releases.js';

/** Whether a release of vLLM meets a problem. */
export type Meets = Fact<(problem: Problem, release: Version) => boolean>;

const always: Meets = () => () => true;

/** For some types it has a config class of its own. */
const readsConfigByTransformers: Meets =
  ({ facts: { config } }) =>
  (_, release) =>
    !supports('vllm', `config/${config?.value.model_type}`, release);

const SHARED = new Map<Check, Meets>([
  [configExists, always],
  [fileCase, always],
  [modelType, readsConfigByTransformers],
  [configFields, readsConfigByTransformers],
  [olderType, readsConfigByTransformers],
  [droppedType, readsConfigByTransformers],
  [templateSyntax, always],
  [generationFile, always],
]);

/** An impact on the folder's own library, in the releases of vLLM that meet it. */
function inVllm({ loader, effect, unproven, ...range }: Impact, meets: (release: Version) => boolean): Impact[] {
  if (!['own', 'transformers', 'peft'].includes(loader)) return [];
  // A release of vLLM may be installed with more than one release of transformers.
  const held = (release: Version): boolean[] =>
    loader === 'peft'
      ? [!range.before && !range.with]
      : featureNames('vllm', 'transformers', release).map((version) => isInRange(version, range));
  const sure = (release: Version): boolean => !held(release).includes(false);
  const where = (holds: (release: Version) => boolean, isSure: boolean): Impact[] =>
    releasesWhere((release) => holds(release) && meets(release)).map((within) => ({
      ...{ loader: 'vllm', effect, unproven: unproven || !isSure },
      ...within,
    }));
  return [...where(sure, true), ...where((release) => !sure(release) && held(release).includes(true), false)];
}

export function sharedWithVllm(check: Check): Check {
  const meeting = SHARED.get(check);
  if (!meeting) return check;
  const impactsOf = async ({ ask }: Parameters<Meets>[0]) => {
    const meets = await ask(meeting);
    return (problem: Problem & Pick<Check, 'impacts'>) =>
      problem.impacts.flatMap((impact) => inVllm(impact, (release) => meets(problem, release)));
  };
  return { ...check, sharedWith: [{ loader: 'vllm', impactsOf }] };
}

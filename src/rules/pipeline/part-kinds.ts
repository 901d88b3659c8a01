import { newestRelease } from '../../data/releases.js';
import { fails } from '../../engine/problem.js';
import { readIndexName, readWeightName } from '../../facts/file-names.js';
import { indexedPipeline, type Part, type Pipeline } from '../../facts/pipeline.js';
import { roleOf, withoutDvc } from '../../facts/roles.js';
import { asString, asStrings, type JsonObject } from '../../formats/json/json.js';
import { withoutFlax } from '../../formats/pipeline.js';
import { isLaterRelease } from '../../util/versions.js';
import { invalidPipeline } from './rules.js';

/** diffusers turns the first into one of the others, by its config. */
const INTERCHANGEABLE = ['Transformer2DModel', 'DiTTransformer2DModel', 'PixArtTransformer2DModel'];
export const WEIGHT_STEMS = new Map([
  ['diffusers', ['diffusion_pytorch_model']],
  ['transformers', ['model', 'pytorch_model']],
]);

/** It was saved by a release that the data does not cover. */
export const isNewer = (config: JsonObject): boolean =>
  isLaterRelease(config._diffusers_version, newestRelease('diffusers'));

/** The weights of a part that diffusers or transformers would look for. */
export const weightsIn = ({ names }: Part) =>
  names
    .map(withoutDvc)
    .flatMap((name) => (roleOf(name) === 'index' ? readIndexName(name) : readWeightName(name)) ?? [])
    .filter(({ stem }) => [...WEIGHT_STEMS.values()].flat().includes(stem));

/** The two families of text encoder that pipelines hold side by side, and so get swapped. */
function otherEncoder(className: string, config: JsonObject): string | undefined {
  const [type, [saved]] = [asString(config.model_type), asStrings(config.architectures)];
  const family = /^CLIP|T5(?=EncoderModel$)/.exec(className)?.[0].toLowerCase();
  if (family && type && /clip|t5/.test(type) && !type.includes(family)) return saved ?? type;
  return className === `${saved}WithProjection` ? saved : undefined;
}

/** What a part's config says that it is, if that is not what the index says. */
export function otherClassOf({ kind, library, className, config }: Part, { modelClasses }: Pipeline['library']) {
  if (kind !== 'model' || !config) return undefined;
  const saved = withoutFlax(asString(config._class_name) ?? '');
  if (library === 'transformers') return modelClasses.includes(saved) ? saved : otherEncoder(className, config);
  if (library !== 'diffusers' || !modelClasses.includes(className)) return undefined;
  if (!saved) return config.transformers_version ? asString(config.model_type) : undefined;
  const isSame = saved === className || [saved, className].every((name) => INTERCHANGEABLE.includes(name));
  return !isSame && modelClasses.includes(saved) && !className.includes('Multi') ? saved : undefined;
}

/** What the checks of a pipeline’s parts share. */
export const partsCheck = {
  rule: invalidPipeline,
  impacts: [fails('diffusers')],
  needs: { pipeline: indexedPipeline },
};

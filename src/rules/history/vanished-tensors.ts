import { defineCheck, loadsWrong } from '../../engine/check.js';
import { declaredTowers } from '../../expect/siblings/components.js';
import { baseRevision, config, tensors } from '../../facts/basic.js';
import type { Config } from '../../facts/checkpoint.js';
import { type FieldChange, fieldChanges } from '../../formats/compare-configs.js';
import { mtpCount, sectionsOf } from '../../formats/config.js';
import type { JsonPath } from '../../formats/json/json.js';
import { compareNames, type NameComparison, sharedStartWith, wholeParts } from '../../tensors/compare-names.js';
import type { Series, Tensors } from '../../tensors/model.js';
import { isMtpName, parameterName, tensorNames } from '../../tensors/parameters.js';
import { MTP, SPARE } from '../../tensors/roles.js';
import { nameList } from '../../util/ranges.js';
import { agree, count } from '../../util/words.js';
import { vanishedTensors } from './rules.js';

/** Parts that have fields of their own, so that the rest of the config says nothing of them. */
const PARTS = [
  { names: /talker|token2wav/, fields: /talker|token2wav|audio_output/ },
  { names: /vis(ion|ual)|image|(^|[._])(vit|vpm)[._]/, fields: /vis(ion|ual)|image|mm_/ },
  { names: /projector/, fields: /vis(ion|ual)|image|audio|mm_|projector/ },
  { names: /audio|speech/, fields: /audio|speech/ },
  { names: MTP, fields: /mtp|nextn/ },
];
const IDENTITY = /^(architectures|model_type|_class_name|auto_map)|_only$/;
const QUANTIZER = /(^|\.)(quantization|compression)/;
// Fields that add or remove no module.
const INERT =
  /_version$|_name_or_path$|dtype$|token_id$|token_index$|vocab_size$|rope_|max_|use_cache$|dropout|_eps(ilon)?$|initializer|attn_impl/;

// A .bin file holds each copy of a tied weight, and safetensors only one.
const TIED =
  /(^|\.)((lm_head(\.decoder)?|embed_out|proj_out|(en|de)coder\.embed_tokens)\.weight|(predictions|lm_head)\.decoder\.\w+)$/;

/** A library writes out new defaults on every save, so a new field counts only if it may turn something off. */
const mayRemoveModules = ({ path, from, to }: FieldChange): boolean =>
  !INERT.test(path) && !QUANTIZER.test(path) && (from !== undefined || !to || /tie_|share|_only$/.test(path));

function isReflected({ template }: Series, changes: readonly FieldChange[]): boolean {
  const parts = PARTS.filter(({ names }) => names.test(template));
  return changes.some(
    ({ path }) => !parts.length || IDENTITY.test(path) || parts.some(({ fields }) => fields.test(path)),
  );
}

/** The vanished series, less those of a module that was only fused, split or packed another way. */
function unreplaced(names: NameComparison, base: Tensors, now: Tensors, isRequantized: boolean): Series[] {
  const renames = names.renames.toSorted((a, b) => b.from.length - a.from.length);
  const newName = ({ template }: Series): string => {
    const rename = renames.find(({ from }) => template.startsWith(from));
    return rename ? rename.to + template.slice(rename.from.length) : template;
  };
  const startInBase = sharedStartWith(base.series.map(newName));
  const startNow = sharedStartWith(now.series.map(({ template }) => template));
  const reworked = new Set(names.appeared.map(({ template }) => startInBase(template)));
  return names.vanished.filter((series) => {
    const name = newName(series);
    const start = startNow(name);
    const isOwnModule = start !== '' && !name.includes('.', start.length);
    // Outside the layers, a new neighbour is no sign that it took the place of what is gone.
    return isOwnModule ? !isRequantized && !reworked.has(start) : !(start.includes('*') && reworked.has(start));
  });
}

/** The field that still declares a tensor, where there is one. */
const declaringKey = (config: Config, name: string): JsonPath | undefined =>
  isMtpName(name) ? mtpCount(config)?.key : declaredTowers(config).find(({ names }) => names.test(name))?.key;

export const vanishedTensorsCheck = defineCheck({
  rule: vanishedTensors,
  what: 'tensors against the base',
  impacts: [loadsWrong('own')],
  needs: { base: baseRevision, config, tensors },
  *run({ base, config, tensors }) {
    // The diff says what could not be read of the base. A skip here would read as one of the head.
    if (!base.tensors || !base.config) return;
    const changes = [...fieldChanges(base.config.value, config.value)];
    const structural = changes.filter(mayRemoveModules);
    const isRequantized = changes.some(({ path }) => QUANTIZER.test(path));
    const isUntied = sectionsOf(config.value).some(({ value }) => value.tie_word_embeddings === false);
    const isSpare = ({ template }: Series): boolean => SPARE.test(template) || (!isUntied && TIED.test(template));
    const gone = unreplaced(compareNames(base.tensors, tensors), base.tensors, tensors, isRequantized).filter(
      (series) => !isSpare(series) && !isReflected(series, structural),
    );
    const names = tensorNames(gone.flatMap(({ parameters }) => parameters));
    if (names[0] === undefined) return;
    const vanished = new Set(gone);
    const others = base.tensors.series.flatMap((series) => (vanished.has(series) ? [] : series.parameters));
    const parts = nameList(wholeParts(names, others.map(parameterName)), 2);
    const key = declaringKey(config, names[0]);
    yield {
      subject: 'vanished',
      unproven: true,
      message: `${count(names.length, 'tensor')} of the base ${agree(names.length, 'is', 'are')} gone, though config.json declares the same parts: ${parts}`,
      help: `copy ${agree(names.length, 'it', 'them')} from the base, or remove that part from the config`,
      at: { file: config.path, ...(key && { key }) },
      tensors: names,
    };
  },
});

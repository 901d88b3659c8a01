// Which of mlx-lm's modules a config names, and the fields as transformers reads them.
import { type Fields, fieldsOf } from '../../data/fields.js';
import { type MlxType, mlxType } from '../../data/mlx-lm.js';
import { supports } from '../../data/releases.js';
import type { Fact } from '../../facts/context.js';
import { modelConfig } from '../../facts/model-config.js';
import { isUnread, type Unread } from '../../facts/unread.js';
import { type Config, typeOf } from '../../formats/config.js';
import { asString, isObject, type JsonObject } from '../../formats/json/json.js';
import type { Version } from '../../util/versions.js';
import { catalogueOf, hasForeignCode, isDraftModel } from '../model-class.js';

/** A type that was held against a class of transformers. */
export type Learnt = MlxType & Required<Pick<MlxType, 'class' | 'root' | 'roots' | 'head' | 'heads'>>;

export interface InMlx {
  readonly hasType: boolean;
  readonly learnt?: Learnt;
  /** The little that is known of a type that was not learnt. */
  readonly unlearnt?: Pick<MlxType, 'needs' | 'refuses'>;
}

export interface MlxModel {
  readonly config: Config;
  /** Undefined if the catalogue lacks the type. */
  readonly fields?: Fields;
  /** The section of the language model. */
  readonly text?: Fields;
  /** It was written for code of its own, to which a field or a name may mean something else. */
  readonly isForeign: boolean;
  /** MLX wrote the weights. */
  readonly isOwn: boolean;
  fieldsWith(value: JsonObject): Fields | undefined;
  inRelease(release: Version): InMlx;
}

export const mlxModel: Fact<MlxModel | Unread | undefined> = async (context) => {
  const config = await context.answer(modelConfig);
  if (!config || isUnread(config)) return config as Unread | undefined;
  const [type, catalogue] = [typeOf(config), await context.ask(catalogueOf)];
  const entry = catalogue.entry(type);
  const fieldsWith = (value: JsonObject) => entry && fieldsOf(entry, value, catalogue);
  const fields = fieldsWith(config.value);
  const inner = isObject(config.value.text_config) ? fields?.section('text_config') : undefined;
  const name = inner ? `${type} ${asString(inner.setting('model_type').value)}` : type;
  const isBuiltElsewhere = Boolean(config.value.model_file) || isDraftModel(config, context.facts.tensors);
  return {
    config,
    fields,
    text: inner ?? fields,
    isForeign: hasForeignCode(config),
    isOwn: Boolean(context.facts.checkpoint.isMlx),
    fieldsWith,
    inRelease(release) {
      if (isBuiltElsewhere) return { hasType: true };
      const facts = mlxType(name, release);
      if (facts?.class && fields) return { hasType: true, learnt: facts as Learnt };
      return { hasType: supports('mlx-lm', `type/${type}`, release), unlearnt: mlxType(type, release) };
    },
  };
};

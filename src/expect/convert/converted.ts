// Which class of the converter takes a folder. It goes by `architectures`, where transformers goes by `model_type`.
import { type ConverterClass, converterClass } from '../../data/converter.js';
import { fieldsOf } from '../../data/fields.js';
import type { Fact } from '../../facts/context.js';
import { modelConfig } from '../../facts/model-config.js';
import { isUnread, type Unread } from '../../facts/unread.js';
import { architectureOf, type Config, type Section, textSection, typeOf } from '../../formats/config.js';
import { asCount, asObject, asString, asStrings, type JsonPath } from '../../formats/json/json.js';
import { catalogueOf } from '../model-class.js';

/** What was not learnt of the converter leaves the verdict open for llama.cpp alone. */
export const untried = (why: string): Unread => ({
  unread: why,
  isUnlearnt: true,
  releases: [{ loader: 'llama.cpp' }],
});

export interface NamedClass {
  readonly name: string;
  readonly key: JsonPath;
}

/** The language model's own class comes first, unless only the whole was made for the converter. */
export function namedClass(config: Config): NamedClass | undefined {
  const [outer, text] = [architectureOf(config), textSection(config)];
  const [inner] = asStrings(text.value.architectures);
  if (inner && !/^(StepVLFor|Sarashina2Vision)/.test(outer ?? '')) {
    return { name: inner, key: [...text.key, 'architectures', 0] };
  }
  if (outer) return { name: outer, key: ['architectures', 0] };
  const mamba = asObject(config.value.ssm_cfg);
  return mamba && { name: `${asString(mamba.layer) ?? 'Mamba'}ForCausalLM`, key: ['ssm_cfg'] };
}

export interface Converted extends NamedClass {
  readonly config: Config;
  readonly facts: ConverterClass;
  /** The config is of the type with which the class was learnt. */
  readonly isOfType: boolean;
  readonly text: Section;
  /** What the file says for the language model, whose section the converter lays over the rest. */
  stated(field: string): unknown;
  /** The same, or else transformers' default. */
  value(field: string): unknown;
}

/** The multi-token-prediction layers that the GGUF counts among its blocks. */
export const mtpLayersOf = ({ facts: { mtp }, stated, value }: Converted): number =>
  (mtp && asCount(stated(mtp) ?? value(mtp))) || 0;

/** Absent where the converter has no class for the folder. */
export const converted: Fact<Converted | Unread | undefined> = async ({ answer, ask }) => {
  const config = await answer(modelConfig);
  if (!config || isUnread(config)) return config;
  const named = namedClass(config);
  const facts = named && converterClass(named.name);
  if (!named || !facts) return undefined;
  const [text, catalogue] = [textSection(config), await ask(catalogueOf)];
  const entry = catalogue.entry(typeOf(config));
  const whole = entry && fieldsOf(entry, config.value, catalogue);
  const fields = text.key.length ? whole?.section(text.key.join('.')) : whole;
  const stated = (field: string): unknown => (field in text.value ? text.value : config.value)[field];
  return {
    ...{ ...named, config, facts, text, stated },
    isOfType: [typeOf(config), text.value.model_type].includes(facts.type ?? ''),
    value(field) {
      const setting = fields?.setting(field);
      // A derived field can be null whatever the file says, as a sliding window that is switched off.
      return setting?.sources && setting.value !== undefined ? setting.value : (stated(field) ?? setting?.value);
    },
  };
};

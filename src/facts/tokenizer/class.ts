import { classFeature, inputsOf, type TokenizerClass, tokenizerClass } from '../../data/libraries.js';
import { supports } from '../../data/releases.js';
import type { Config } from '../../formats/config.js';
import { asObject, asString, type JsonObject } from '../../formats/json/json.js';

const GENERIC = 'PreTrainedTokenizerFast';

export interface ChosenClass {
  /** As a config names it, or else by the model type. */
  readonly name: string;
  /** The path of the config that names it. */
  readonly namedIn?: string;
  /** Undefined for a class whose files are not known. */
  readonly facts?: TokenizerClass;
  /** For some model types, transformers 5 builds another class than the one that is named. */
  readonly modelType?: string;
  /** The folder brings its own class. */
  readonly isRemote: boolean;
  /** It takes tokenizer.json where there is one. */
  readonly readsJson: boolean;
}

function remoteClasses({ auto_map: map }: JsonObject): unknown[] | undefined {
  const classes = Array.isArray(map) ? map : asObject(map)?.AutoTokenizer;
  return classes ? [classes].flat() : undefined;
}

/** The class that `AutoTokenizer` takes. `settings` is tokenizer_config.json. */
export function chooseClass(settings: Config, config: Config | undefined): ChosenClass {
  const naming = [settings, config].find((file) => asString(file?.value.tokenizer_class));
  const inputs = inputsOf(config?.value.model_type);
  const name = asString(naming?.value.tokenizer_class) ?? inputs?.tokenizer ?? GENERIC;
  const chosen = { name, namedIn: naming?.path, modelType: asString(config?.value.model_type) };
  const remote = remoteClasses(settings.value) ?? remoteClasses(config?.value ?? {});
  if (remote) return { ...chosen, isRemote: true, readsJson: Boolean(remote[1]) };
  const isKnown = naming ? supports('transformers', classFeature(name)) : Boolean(inputs);
  const facts = isKnown ? tokenizerClass(name) : undefined;
  return { ...chosen, facts, isRemote: false, readsJson: !facts || Boolean(facts.isFast) };
}

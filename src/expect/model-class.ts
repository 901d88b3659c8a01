import { type Catalogue, openCatalogue } from '../data/catalogue.js';
import { type Entry, memberOf } from '../data/entry.js';
import { type Fields, fieldsOf } from '../data/fields.js';
import { newestRelease } from '../data/releases.js';
import type { Config, SomeFacts } from '../facts/checkpoint.js';
import type { Fact } from '../facts/context.js';
import { architectureOf, remoteClasses, typeOf } from '../formats/config.js';
import { asString } from '../formats/json/json.js';
import type { Tensors } from '../tensors/model.js';
import { isLaterRelease } from '../util/versions.js';
import { squeezed } from '../util/words.js';

/** The classes that a loader may build from a config. */
export interface Model {
  readonly entry: Entry;
  readonly fields: Fields;
  /** One, unless the config leaves the head open. */
  readonly classes: readonly string[];
  /**
   * `newer`: a later release wrote it, which may have renamed tensors.
   * `likely`: the code that loads it is a copy of the library's, and may have other tensors.
   * `doubtful`: it has settings that the catalogue never saw.
   */
  readonly trust: 'sure' | 'newer' | 'likely' | 'doubtful';
}

/** Why the catalogue has nothing to say. */
export interface UnknownModel {
  readonly unknown: 'no-config' | 'other-loader' | 'own-code' | 'type' | 'class' | 'draft' | 'settings';
}

/** Their makers publish them with an `auto_map` to a copy of the library's classes. */
const SHIPS_CODE = /^(phi3|deepseek_v(2|3|32)|glm4_moe_lite)$/;

/** PyTorch renames a class that it wraps, and saving writes that name. */
const WRAPPED_CLASS = /^(FSDP|DDP|Parametrized|Compiled|Wrapped)+(?=[A-Z])/;

export const catalogueOf: Fact<Catalogue> = ({ runContext }) =>
  openCatalogue(runContext.entries, runContext.catalogueRelease);

export const isNewerThanData = ({ value }: Config): boolean =>
  isLaterRelease(value.transformers_version, newestRelease('transformers'));

/** Early Llama configs say `LLaMAForCausalLM`. */
const classNamed = ({ classes = {} }: Entry, name: string): string | undefined =>
  memberOf(classes, name) ? name : Object.keys(classes).find((other) => other.toLowerCase() === name.toLowerCase());

/** The class that a name in `architectures` stands for. */
export const classMeant = (entry: Entry, name: string): string | undefined =>
  classNamed(entry, name) ?? classNamed(entry, name.replace(WRAPPED_CLASS, ''));

/** The class that `architectures` names behind a wrapper's prefix. */
export function wrappedClass({ entry }: Model, config: Config): string | undefined {
  const name = architectureOf(config) ?? '';
  return classNamed(entry, name) ? undefined : classMeant(entry, name);
}

/** The classes of `entry` that the auto classes pick where they pick `className` of `other`. */
export const counterparts = (className: string, other: Entry, entry: Entry): string[] =>
  Object.entries(other.auto ?? {}).flatMap(
    ([auto, name]) => (name === className && classNamed(entry, memberOf(entry.auto, auto) ?? '')) || [],
  );

/** The entries that have a class. Only those whose type starts its name are opened. */
export const ownersOf = (className: string, catalogue: Catalogue): Entry[] =>
  catalogue
    .types()
    .filter((type) => squeezed(className).startsWith(squeezed(type).replace(/text$/, '')))
    .flatMap((type) => catalogue.entry(type) ?? [])
    .filter(({ classes }) => memberOf(classes, className));

export const ownerOf = (className: string, catalogue: Catalogue): Entry | undefined =>
  ownersOf(className, catalogue)[0];

/** `model_type` chooses the family, and `architectures` only the head. */
function classesFor(entry: Entry, architecture: string | undefined, catalogue: Catalogue): string[] {
  const all = Object.keys(entry.classes ?? {});
  if (!architecture) return all;
  const named = classMeant(entry, architecture);
  if (named) return [named];
  const owner = ownerOf(architecture, catalogue);
  const like = owner ? counterparts(architecture, owner, entry) : [];
  return owner && !like.length ? all : like.slice(0, 1);
}

/** A draft model for speculative decoding keeps its parent's config, but has a layer or two and an input projection. */
export const isDraftModel = (config: Config, tensors?: Tensors): boolean =>
  'draft_vocab_size' in config.value ||
  (['fc.weight', 'model.fc.weight'].some((name) => tensors?.root.parameters.has(name)) &&
    Boolean(tensors?.root.stacks.every(({ blocks }) => blocks.length < 3)));

function diffusersModel(config: Config, catalogue: Catalogue): Model | UnknownModel {
  const { value } = config;
  const entry = catalogue.entry(asString(value._class_name) ?? '', 'diffusers');
  const classes = Object.keys(entry?.classes ?? {});
  if (!entry || !classes.length) return { unknown: 'type' };
  const hasNewField = Object.keys(value).some(
    (name) => !/^_|^quantization_config$/.test(name) && memberOf(entry.defaults, name) === undefined,
  );
  const trust = hasNewField && isLaterRelease(value._diffusers_version, entry.library) ? 'doubtful' : 'sure';
  return { entry, fields: fieldsOf(entry, value, catalogue), classes, trust };
}

/** Whether a config brings code that is not just a copy of the library's. */
export function hasForeignCode(config: Config): boolean {
  const type = typeOf(config);
  const isStock = (name: string): boolean =>
    SHIPS_CODE.test(type) && squeezed(name.replace(/(Model|For[A-Z]\w+)$/, '')) === squeezed(type);
  return !remoteClasses(config).every(isStock);
}

function trustIn(config: Config): Model['trust'] {
  if (remoteClasses(config).length) return 'likely';
  return isNewerThanData(config) ? 'newer' : 'sure';
}

function findModel({ checkpoint, config, files, tensors }: SomeFacts, catalogue: Catalogue): Model | UnknownModel {
  if (!config) return { unknown: 'no-config' };
  if (checkpoint.loader === 'diffusers') return diffusersModel(config, catalogue);
  if (checkpoint.loader !== 'transformers') return { unknown: 'other-loader' };
  const entry = catalogue.entry(asString(config.value.model_type) ?? '');
  const isSupplied = entry && catalogue.isSupplied(entry);
  if (!isSupplied && hasForeignCode(config)) return { unknown: 'own-code' };
  if (!entry?.classes) return { unknown: 'type' };
  if (!isSupplied && isDraftModel(config, tensors)) return { unknown: 'draft' };
  const classes = classesFor(entry, architectureOf(config), catalogue);
  if (!classes.length) return { unknown: 'class' };
  return {
    entry,
    fields: fieldsOf(entry, config.value, catalogue),
    // Embedding models keep their parent's class name, and sentence-transformers loads the backbone alone.
    classes: files?.names.includes('modules.json')
      ? [...new Set([...classes, ...Object.keys(entry.classes)])]
      : classes,
    trust: isSupplied ? 'sure' : trustIn(config),
  };
}

export const modelOf: Fact<Model | UnknownModel> = async ({ facts, ask }) => findModel(facts, await ask(catalogueOf));

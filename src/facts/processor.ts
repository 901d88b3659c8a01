import { asObject, asString, type JsonObject, type JsonPath, objectIn } from '../formats/json/json.js';
import type { JsonFile } from './checkpoint.js';
import type { Fact } from './context.js';
import { namesWithRole, withoutDvc } from './roles.js';

/** The settings of one preprocessor, in a file of its own or nested in processor_config.json. */
export interface Preprocessor {
  readonly file: JsonFile;
  readonly key: JsonPath;
  readonly value: JsonObject;
}

export interface Processor {
  /** The files that the loader opens. */
  readonly files: readonly JsonFile[];
  /** processor_config.json. */
  readonly main?: Preprocessor;
  readonly image?: Preprocessor;
  readonly audio?: Preprocessor;
  readonly video?: Preprocessor;
}

/** The class that `AutoProcessor` takes, where a file names one. `settings` is tokenizer_config.json. */
export const processorClassOf = ({ main, image, audio }: Processor, settings?: JsonObject): string | undefined =>
  [main?.value, image?.value, audio?.value, settings].map((value) => asString(value?.processor_class)).find(Boolean);

export const processor: Fact<Processor | undefined> = async ({ folder }) => {
  const names = namesWithRole(folder.names, 'processorConfig').map(withoutDvc);
  if (!names.length) return undefined;
  const files = new Set<JsonFile>();
  const open = async (name: string): Promise<Preprocessor | undefined> => {
    const file = names.includes(name) ? await folder.json(name) : undefined;
    if (file) files.add(file);
    const value = objectIn(file);
    return file && value && { file, key: [], value };
  };
  const main = await open('processor_config.json');
  const nestedIn = (...keys: string[]): Preprocessor | undefined => {
    const key = keys.find((name) => asObject(main?.value[name]));
    return main && key ? { ...main, key: [key], value: main.value[key] as JsonObject } : undefined;
  };
  const image = nestedIn('image_processor');
  const audio = nestedIn('feature_extractor', 'audio_processor');
  // Images and audio share a file name, so nested settings for either show which one the model takes.
  const shared = image || audio ? undefined : await open('preprocessor_config.json');
  const video = nestedIn('video_processor') ?? (await open('video_preprocessor_config.json'));
  return { files: [...files], main, image: image ?? shared, audio: audio ?? shared, video };
};

import { objectIn } from '../formats/json/json.js';
import { type Requirement, requirementsInConfig, requirementsInText } from '../formats/requirements.js';
import { type Context, type Fact, openMain } from './context.js';
import { EMBEDDER_SETTINGS, embedderFact } from './embedder.js';
import { pipelineFact } from './pipeline.js';

const REQUIREMENTS = 'requirements.txt';

export interface Pin extends Requirement {
  readonly file: { readonly name: string; readonly path: string };
}

/** What the folder's own files require. A file that cannot be read requires nothing. */
export const pinsFact: Fact<Pin[]> = async ({ folder }) => {
  const list = folder.names.includes(REQUIREMENTS) ? await folder.text(REQUIREMENTS) : undefined;
  const settings = folder.names.includes(EMBEDDER_SETTINGS) ? await folder.json(EMBEDDER_SETTINGS) : undefined;
  return [
    ...(list ? Array.from(requirementsInText(list.text ?? ''), (each) => ({ ...each, file: list })) : []),
    ...(settings ? requirementsInConfig(objectIn(settings) ?? {}).map((each) => ({ ...each, file: settings })) : []),
  ];
};

/** The models in subfolders that are loaded with a pipeline or an embedder, by their path from its folder. */
export const partContexts: Fact<Map<string, Context>> = async ({ ask, folder }) => {
  const { parts = [] } = (await ask(pipelineFact)) ?? {};
  const { modules = [], routed = [] } = (await ask(embedderFact)) ?? {};
  const paths = [
    ...parts.flatMap(({ name, kind, hasFolder }) => (hasFolder && kind === 'model' ? name : [])),
    ...[...modules, ...routed].flatMap(({ path, settings, names }) => (path && settings && names.length ? path : [])),
  ];
  const contexts = new Map<string, Context>();
  for (const path of paths) {
    const context = await openMain(await folder.at(path));
    if (context) contexts.set(path, context);
  }
  return contexts;
};

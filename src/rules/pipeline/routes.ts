import { defineFolderCheck, type Problem, valueAt } from '../../engine/check.js';
import type { JsonFile } from '../../facts/checkpoint.js';
import { isRouter } from '../../facts/embedder.js';
import { asObject, isObject, type JsonObject, type JsonPath } from '../../formats/json/json.js';
import { routesOf } from '../../formats/pipeline.js';
import { list, quoted } from '../../util/words.js';
import { embedderCheck } from './embedder.js';

const SECTIONS = ['types', 'structure', 'parameters'];
const RESTORE = 'restore the file from the source model';

function* routeProblems(file: JsonFile, config: JsonObject): Iterable<Problem> {
  const refused = (key: JsonPath, message: string, help: string): Problem => ({
    subject: `${file.name} ${key.at(0)}`,
    message: `${message}, so loading fails`,
    help,
    at: valueAt(file, ...key),
  });
  const routes = routesOf(config);
  const absent = SECTIONS.find((name) => !isObject(config[name])) ?? (routes.size ? undefined : 'structure');
  if (absent) return yield refused([absent], `${file.name} gives no ${absent}`, RESTORE);
  const types = new Set(Object.keys(asObject(config.types) ?? {}));
  const [untyped] = [...routes].flatMap(([route, names]) =>
    names.flatMap((name, i) => (types.has(name) ? [] : { route, name, i })),
  );
  if (untyped) {
    const { route, name, i } = untyped;
    yield refused(
      ['structure', route, i],
      `the route ${quoted(route)} has ${quoted(name)}, which is not in types`,
      RESTORE,
    );
  }
  const { default_route: byDefault, route_mappings: mappings } = asObject(config.parameters) ?? {};
  const named = [
    { key: ['default_route'], route: byDefault },
    ...Object.entries(asObject(mappings) ?? {}).map(([from, route]) => ({ key: ['route_mappings', from], route })),
  ];
  const lost = named.find(({ route }) => typeof route === 'string' && !routes.has(route));
  if (!lost) return;
  const help = `name one of ${list([...routes.keys()].map(quoted))}`;
  yield refused(['parameters', ...lost.key], `${lost.key[0]} names ${quoted(lost.route)}, which is no route`, help);
}

export const routes = defineFolderCheck({
  ...embedderCheck,
  what: 'the routes of the embedder',
  *run({ embedder }) {
    for (const { file, config } of embedder.modules.filter(isRouter))
      if (file && config) yield* routeProblems(file, config);
  },
});

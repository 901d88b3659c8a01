// Each module reads what an earlier one wrote, and the loader checks none of it before the first call.
import { breaksSomeUses, defineFolderCheck, loadsWrong, type Problem, valueAt } from '../../engine/check.js';
import type { Embedder, EmbedderModule } from '../../facts/embedder.js';
import { isUnfetched } from '../../facts/unread.js';
import { asObject, asString, objectIn } from '../../formats/json/json.js';
import { quoted } from '../../util/words.js';
import { embedderCheck, LOADER } from './embedder.js';

/** Any other class may take text, or pool, in a way of its own. */
const PLAIN = ['Transformer', 'Pooling', 'Dense', 'Normalize'];
const RESTORE = 'restore modules.json from the source model';

function nameProblem({ file }: Embedder): Problem | undefined {
  const entries = file.json?.value;
  const seen = new Set<unknown>();
  for (const [position, entry] of (Array.isArray(entries) ? entries : []).entries()) {
    const name = asObject(entry)?.name;
    if (typeof name === 'string' && seen.has(name)) {
      return {
        subject: 'names',
        impacts: [loadsWrong(LOADER)],
        message: `two modules are named ${quoted(name)}, so the later takes the place of the earlier`,
        help: 'give each module a name of its own',
        at: valueAt(file, position, 'name'),
      };
    }
    seen.add(name);
  }
  return undefined;
}

/** Rerankers, sparse and late-interaction models have no pooling, and newer releases can rewire a module. */
function isPooled({ modules, settings }: Embedder): boolean {
  const { model_type: kind = 'SentenceTransformer', similarity_fn_name: similarity } = objectIn(settings) ?? {};
  const isUsual = ({ className = '', file, config, settings }: EmbedderModule): boolean =>
    PLAIN.includes(className) &&
    ![file, settings].some(isUnfetched) &&
    (objectIn(settings)?.module_output_name ?? 'token_embeddings') === 'token_embeddings' &&
    (config?.module_input_name ?? 'sentence_embedding') === 'sentence_embedding';
  return (
    kind === 'SentenceTransformer' &&
    !/maxsim/i.test(asString(similarity) ?? '') &&
    !isUnfetched(settings) &&
    modules.every(isUsual)
  );
}

function orderProblem({ file, modules }: Embedder): Problem | undefined {
  const classes = modules.map(({ className }) => className);
  const [pooling, dense] = [classes.indexOf('Pooling'), classes.indexOf('Dense')];
  const problem = (position: number, message: string, help = RESTORE): Problem => ({
    subject: 'order',
    message,
    help,
    at: valueAt(file, ...(modules[position]?.keys.type ?? [])),
  });
  if (classes[0] !== 'Transformer')
    return problem(0, `the first module is ${classes[0]}, which takes no text, so encoding fails`);
  if (dense >= 0 && (pooling < 0 || dense < pooling))
    return problem(dense, 'no Pooling comes before the Dense module, so encoding fails');
  if (pooling >= 0) return undefined;
  const message = "no module pools the tokens, so encode() fails with KeyError: 'sentence_embedding'";
  return { ...problem(0, message, `add a Pooling module, or ${RESTORE}`), impacts: [breaksSomeUses(LOADER)] };
}

export const moduleOrder = defineFolderCheck({
  ...embedderCheck,
  what: 'the order of the embedder’s modules',
  *run({ embedder }) {
    const entries = embedder.file.json?.value;
    // An entry that could not be read has a finding of its own.
    if (!Array.isArray(entries) || !entries.length || entries.length !== embedder.modules.length) return;
    const problem = nameProblem(embedder) ?? (isPooled(embedder) && orderProblem(embedder));
    if (problem) yield problem;
  },
});

import { posix } from 'node:path';
import {
  breaksSomeUses,
  defineFolderCheck,
  type Fix,
  type Outcome,
  type Problem,
  setKey,
  unsafeFix,
  valueAt,
} from '../../engine/check.js';
import type { JsonFile } from '../../facts/checkpoint.js';
import { type Embedder, type EmbedderModule, isRouter } from '../../facts/embedder.js';
import { isUnread, unreadHeaders } from '../../facts/unread.js';
import { asCount, type JsonObject } from '../../formats/json/json.js';
import { poolingModes, routesOf } from '../../formats/pipeline.js';
import { quoted, shapeText, shorten } from '../../util/words.js';
import { setTo } from '../edits.js';
import { embedderCheck } from './embedder.js';

// The width of an embedding on its way through the modules of a sentence-transformers model.

type Loaded = EmbedderModule & { readonly file: JsonFile; readonly config: JsonObject };

/** How many values reach the next module, and what makes it so. */
interface Flow {
  readonly width: number;
  readonly source: string;
  readonly isCertain: boolean;
}

const WIDTH_FIELDS = ['hidden_size', 'd_model', 'n_embd', 'dim'];
/** With one of these, a model's output is not as wide as its layers. */
const PROJECTING_FIELDS = ['auto_map', 'word_embed_proj_dim', 'output_embedding_size', 'text_config'];
const WIDTH_KEEPERS = ['Normalize', 'Dropout', 'LayerNorm'];

const isLoaded = (module: EmbedderModule): module is Loaded => Boolean(module.file && module.config);

const tokenWidth = (config: JsonObject): number | undefined =>
  PROJECTING_FIELDS.some((field) => config[field])
    ? undefined
    : WIDTH_FIELDS.map((field) => asCount(config[field])).find(Boolean);

function* pooled({ path, file, config }: Loaded, tokens?: number): Generator<Problem, Flow | undefined> {
  const field = 'embedding_dimension' in config ? 'embedding_dimension' : 'word_embedding_dimension';
  const stated = asCount(config[field]);
  const { length: modes } = poolingModes(config);
  if (config[field] == null || !modes) {
    yield {
      subject: `${path} config`,
      message: `${file.name} ${modes ? `has no ${field}, so loading` : 'turns every pooling mode off, so encoding'} fails`,
      help: 'restore the file from the source model',
      at: { file: file.path },
    };
  } else if (tokens && stated !== tokens) {
    yield {
      subject: `${path} width`,
      impacts: [breaksSomeUses('sentence-transformers')],
      message: `${field} is ${quoted(config[field])}, but the model is ${tokens} wide, so the size of its embeddings is misreported`,
      help: `set it to ${tokens}`,
      fix: setTo(unsafeFix, file, [field], tokens),
      at: valueAt(file, field),
    };
  }
  const width = (tokens ?? stated ?? 0) * modes;
  const source = shorten(path, 60) + (modes > 1 ? `, with ${modes} pooling modes,` : '');
  return width ? { width, source, isCertain: tokens !== undefined } : undefined;
}

function* projected({ path, file, config, weights }: Loaded, flow?: Flow): Generator<Outcome, Flow | undefined> {
  const tensors = weights?.tensors;
  const unread = weights && unreadHeaders(weights);
  if (unread) yield { ...unread, what: `the weights in ${shorten(path, 60)}/` };
  const [inputs, outputs] = [asCount(config.in_features), asCount(config.out_features)];
  const weight = tensors?.byName.get('linear.weight')?.layout?.shape;
  const hasBias = tensors?.byName.has('linear.bias');
  const mismatch = (subject: string, message: string, field: string, fix?: Fix): Problem => ({
    subject: `${path} ${subject}`,
    message,
    help: `restore the configs that were saved with these weights${fix ? `, or ${fix.title}` : ''}`,
    fix,
    at: valueAt(file, field),
  });
  const [rows, columns] = weight?.length === 2 ? weight : [];
  const byWeight =
    rows && columns
      ? unsafeFix(
          `set in_features to ${columns} and out_features to ${rows}`,
          setKey(file, ['in_features'], columns),
          setKey(file, ['out_features'], rows),
        )
      : undefined;
  if (!inputs || !outputs) {
    yield mismatch(
      'config',
      `${file.name} does not give in_features and out_features, so loading fails`,
      'in_features',
      byWeight,
    );
    return undefined;
  }
  if (tensors && weight?.join() !== `${outputs},${inputs}`) {
    const message = `${file.name} makes linear.weight ${shapeText([outputs, inputs])}, but it is ${weight ? shapeText(weight) : 'not stored'}, so loading fails`;
    yield mismatch('weights', message, weight?.[0] === outputs ? 'in_features' : 'out_features', byWeight);
    return undefined;
  }
  if (tensors && hasBias !== Boolean(config.bias ?? true))
    yield mismatch(
      'bias',
      `bias is ${!hasBias} in ${file.name}, but linear.bias is ${hasBias ? '' : 'not '}stored, so loading fails`,
      'bias',
      hasBias ? setTo(unsafeFix, file, ['bias'], true) : undefined,
    );
  // Newer releases can point it at the tokens.
  if (config.module_input_name && config.module_input_name !== 'sentence_embedding') return undefined;
  if (flow && flow.width !== inputs) {
    const message = `${shorten(path, 60)} takes ${inputs} values, but ${flow.source} gives ${flow.width}, so encoding fails`;
    yield { ...mismatch('width', message, 'in_features'), unproven: !flow.isCertain };
  }
  return { width: outputs, source: shorten(path, 60), isCertain: true };
}

function* followed(modules: readonly EmbedderModule[]): Iterable<Outcome> {
  let tokens: number | undefined;
  let flow: Flow | undefined;
  for (const module of modules) {
    if (WIDTH_KEEPERS.includes(module.className ?? '')) continue;
    if (isLoaded(module) && module.className === 'Pooling') flow = yield* pooled(module, tokens);
    else if (isLoaded(module) && module.className === 'Dense')
      [tokens, flow] = [undefined, yield* projected(module, flow)];
    else [tokens, flow] = [module.className === 'Transformer' ? tokenWidth(module.config ?? {}) : undefined, undefined];
  }
}

/** The ways that a text can take: one for each route of the first Router. */
function chainsOf({ modules, routed }: Embedder): (readonly EmbedderModule[])[] {
  const position = modules.findIndex(isRouter);
  const { config = {}, path = '' } = modules[position] ?? {};
  const chains = [...routesOf(config).values()].slice(0, routed.length).flatMap((names) => {
    const route = names
      .slice(0, routed.length)
      .flatMap((name) => routed.find((module) => module.path === posix.join(path, name)) ?? []);
    return route.length === names.length ? [modules.toSpliced(position, 1, ...route)] : [];
  });
  return chains.length ? chains : [modules];
}

export const embedderWidths = defineFolderCheck({
  ...embedderCheck,
  what: 'the embedder’s widths',
  run({ embedder }) {
    const outcomes = chainsOf(embedder).flatMap((chain) => [...followed(chain)]);
    // Routes share the modules after their Router.
    return new Map(outcomes.map((outcome) => [isUnread(outcome) ? outcome.what : outcome.subject, outcome])).values();
  },
});

import { defineCheck, type Fix, safeFix, setKey } from '../../../engine/check.js';
import type { Unread } from '../../../facts/unread.js';
import { asObject, asStrings } from '../../../formats/json/json.js';
import type { Parameter } from '../../../tensors/model.js';
import { moduleName, tensorNames } from '../../../tensors/parameters.js';
import { groupBy, unique } from '../../../util/collections.js';
import { nameOf } from '../../../util/paths.js';
import { nameList } from '../../../util/ranges.js';
import { agree, pythonJson } from '../../../util/words.js';
import { type InRelease, inEachRelease } from '../../each-release.js';
import { undecidedSkip } from '../../quant/facts.js';
import { quantConfigMismatch } from '../../quant/rules.js';
import { readsCheckpoint, vllmCheck } from '../facts.js';
import { type Build, builds } from './built.js';
import { type Declared, declared } from './declared.js';
import { type Fault, faultOf, storageText } from './faults.js';
import { type Layer, pieceNames } from './layers.js';

type Faulty = Fault & { readonly layer: Layer };
type Wording = Pick<InRelease, 'message' | 'help'> & Partial<InRelease>;

const modulesText = (parameters: readonly Parameter[]): string => nameList(parameters.map(moduleName), 2);

/** It comes before what transformers makes of the same modules, which says less to someone who serves them. */
export function aboutModules(parameters: readonly Parameter[]): Pick<InRelease, 'stage' | 'tensors' | 'explains'> {
  const tensors = tensorNames(parameters);
  const within = [...parameters.map(moduleName), ...tensors];
  const explains = (['quantization', 'missing'] as const).map((about) => ({ about, tensors: within }));
  return { stage: 'index', tensors, explains };
}

/** A plain weight fits the parameter of an 8-bit one, and nothing notices the scale that stays empty. */
function overPlain(layer: Layer, { layers }: Build): Pick<InRelease, 'effect' | 'does'> {
  const built = layers.get(layer);
  const isCast = typeof built === 'object' && /^(fp8|scaled|ct-8bit)$/.test(built.schemes[0] ?? '');
  return isCast
    ? { effect: 'loads-wrong', does: 'leaves the scales empty, with no error' }
    : { does: 'fails to load it' };
}

/** By its name alone, an 8-bit weight that has lost its scale looks plain too. */
const isProvenPlain = ({ scheme, members }: Parameter): boolean =>
  !scheme && Object.values(members).every((tensor) => /^(BF16|F16|F32)$/.test(tensor?.layout?.dtype ?? ''));

/** Adds layers to the setting that keeps them plain, where the method has one. */
function exclusionFix(layers: readonly Layer[], { reader }: Build, { file, key, settings }: Declared): Fix | undefined {
  if (!reader.list) return undefined;
  const { field, member } = reader.list;
  const entries = layers.flatMap(
    (one) => reader.entryFor?.(one) ?? (pieceNames(one).length ? pieceNames(one) : one.name),
  );
  const shown = entries.map((entry) =>
    member
      ? `${pythonJson(entry)}: ${JSON.stringify(member).replace(':', ': ')}`
      : entry.startsWith('re:')
        ? pythonJson(entry)
        : entry,
  );
  // Of GPTQ's patterns the first that matches counts.
  const added = Object.fromEntries(entries.map((entry) => [entry, member]));
  const value = member
    ? { ...added, ...asObject(settings[field]), ...added }
    : unique([...asStrings(settings[field]), ...entries]);
  return safeFix(`add ${nameList(shown, 4)} to ${field}`, setKey({ path: file }, [...key, field], value));
}

function wordingOf(faults: readonly [Faulty, ...Faulty[]], build: Build, quantization: Declared): Wording {
  const { file, key, name } = quantization;
  const [{ kind, layer, detail, refusal }] = faults;
  const { list: exclusions } = build.reader;
  const layers = faults.map((fault) => fault.layer);
  const parameters = layers.flatMap((one) => one.parameters);
  const [modules, are] = [modulesText(parameters), agree(parameters.length, 'is', 'are')];
  const names = nameList(
    layers.map((one) => one.name),
    2,
  );
  const asBuilt = names === modules ? agree(layers.length, 'it', 'them') : `its ${names}`;
  const reading = exclusions && `vLLM reads ${exclusions.field} as ${exclusions.matching}`;
  const at = { file, key: exclusions ? [...key, exclusions.field] : key };
  switch (kind) {
    case 'unlike': {
      const ways = [...groupBy(layer.parameters, storageText)].map(([way, alike]) => `${way} in ${modulesText(alike)}`);
      return {
        message: `the pieces of ${names} are not stored alike: ${ways.slice(0, 3).join('; ')}`,
        does: `cannot load them into ${agree(layers.length, 'that one layer', 'those fused layers')}`,
        help: `quantize again, with one scheme or none for ${layer.kind === 'experts' ? 'all the experts of a layer' : 'all the pieces of a fused layer'}`,
        at,
      };
    }
    case 'split':
      return {
        message: `the ${name} config treats the pieces of ${names} in different ways`,
        help: `name all of ${modulesText(layer.parameters)} or none; ${reading}`,
        fix: parameters.every(isProvenPlain) ? exclusionFix(layers, build, quantization) : undefined,
        at,
      };
    case 'plain': {
      const fix = exclusionFix(layers, build, quantization);
      return {
        message: `${modules} ${are} stored plain, but as vLLM reads the ${name} config, nothing excludes ${asBuilt}`,
        ...overPlain(layer, build),
        help: fix ? `${fix.title}; ${reading}` : `quantize ${modules} too`,
        fix: parameters.every(isProvenPlain) ? fix : undefined,
        at,
      };
    }
    case 'packed':
      return {
        message: `${modules} ${are} quantized, but as vLLM reads the ${name} config, that leaves ${asBuilt} plain`,
        help: exclusions
          ? `make the config select ${names} and not exclude ${agree(layers.length, 'it', 'them')}, or store ${modules} plain; ${reading}`
          : `store ${modules} plain`,
        at,
      };
    case 'format':
      return {
        message: `${modules} ${are} not stored as vLLM builds ${asBuilt}: ${detail}`,
        help: `restore the settings that the quantizer used, and let each override match vLLM’s name, such as ${layer.name}; or export again for vLLM`,
        at: { file, key },
      };
    case 'refused':
      return {
        message: `in ${names}, ${detail}`,
        does: 'refuses it',
        help: refusal?.help ?? '',
        at: { file, key: [...key, ...(refusal?.key ?? [])] },
      };
  }
}

function* mismatches(build: Build, quantization: Declared): Iterable<InRelease | Unread> {
  const { model, layers, undecided } = build;
  const { file, key, name } = quantization;
  if (undecided) yield undecidedSkip(undecided);
  const faults = [...layers].flatMap(([layer, built]) => {
    const fault = faultOf(layer, built, model, quantization);
    return fault ? { ...fault, layer } : [];
  });
  const { neverQuantized, unknown } = model;
  const isAllPlain =
    !unknown.length && model.layers.every(({ parameters }) => !parameters.some(({ scheme }) => scheme));
  const plain = faults.find(({ kind }) => kind === 'plain');
  if (plain && isAllPlain) {
    return yield {
      subject: 'vllm plain',
      stage: 'index',
      explains: [{ about: 'quantization' }],
      message: `${nameOf(file)} declares ${name} quantization, but no layer is stored in that way`,
      ...overPlain(plain.layer, build),
      help: 'remove the quantization config if the weights were merged or converted; otherwise export again',
      at: { file, key },
    };
  }
  for (const [kind, alike] of groupBy(faults, (fault) => fault.kind)) {
    const parameters = alike.flatMap(({ layer }) => layer.parameters);
    yield {
      subject: `vllm ${kind} layers`,
      does: 'fails to load it',
      ...aboutModules(parameters),
      ...wordingOf(alike, build, quantization),
    };
  }
  if (neverQuantized.length) {
    yield {
      subject: 'vllm never quantized',
      ...aboutModules(neverQuantized),
      message: `${modulesText(neverQuantized)} ${agree(neverQuantized.length, 'is', 'are')} quantized, and this class of vLLM builds ${agree(neverQuantized.length, 'it', 'them')} plain under every method`,
      does: 'has no place for the scales',
      help: `quantize again, and leave out ${modulesText(neverQuantized)}`,
    };
  }
  const unsure = [unknown, ...[...layers].map(([layer, built]) => (built ? [] : layer.parameters))].flat();
  if (unsure.length)
    yield { unread: `shard-lint has no data on how it loads ${modulesText(unsure)}`, isUnlearnt: true };
}

/** Layers that vLLM builds in one way, by its own reading of the config, and that are stored in another. */
export const quantizedLayers = defineCheck({
  ...vllmCheck,
  rule: quantConfigMismatch,
  what: 'quantized layers in vLLM',
  needs: { readsCheckpoint, declared, builds },
  run: ({ declared: quantization, builds: attemptIn }) =>
    inEachRelease(
      'vllm',
      (release) => ({ build: attemptIn(release).build, skip: attemptIn(release).skip }),
      ({ build, skip }) => (build ? mismatches(build, quantization) : skip ? [skip] : []),
    ),
});

import { nameList } from '../../base/ranges.js';
import { list } from '../../base/words.js';
import { declaredFamily, type Family, familyOf, isDraftModel, isMlx, unknownFamily } from '../../expect/family.js';
import { absentStacks } from '../../expect/siblings/depth.js';
import { declaredTowers } from '../../expect/towers.js';
import { isWrapped } from '../../expect/wrappers.js';
import {
  architectureOf,
  DEPTH_FIELDS,
  fieldIn,
  fieldText,
  mtpCount,
  sectionsOf,
  textSection,
} from '../../formats/config.js';
import { isMtpName, stackLength, tensorNames } from '../../tensors/parameters.js';
import { restoreAdvice } from '../advice.js';
import { defineRule, type Problem } from '../rule.js';
import { backboneProblems, generalProblems, type Known } from './backbone.js';

const PROJECTOR = /project|merger|connector|embed_vision|mlp1/;

function* towerProblems(facts: Known, family?: Family): Iterable<Problem> {
  const { config, tensors } = facts;
  const isTextOnly = declaredFamily(config)?.task === 'ForCausalLM';
  const isKnown = Boolean(family?.isMultimodal);
  const severity = isKnown && !isMlx(facts) ? undefined : 'warning';
  const help = 'copy its tensors from the source model, or publish with a text-only config';
  const has = (names: RegExp): boolean => tensors.series.some(({ template }) => names.test(template));
  const { stacks } = tensors.root;
  const towers = isTextOnly ? [] : declaredTowers(config);
  const absent = towers.filter(({ names, depth }) => {
    // A tower may go by any name, but is then a second stack of its depth.
    const isUnnamed =
      stacks.length > 1 && stacks.some((stack) => stack !== family?.stack && stackLength(stack) === depth);
    const layers = stacks.filter(({ prefix }) => names.test(prefix) && !PROJECTOR.test(prefix));
    return !isUnnamed && (isKnown && depth ? !layers.length : !has(names));
  });
  for (const { key, names } of absent) {
    const message = `the config declares ${key.join('.')}, but no ${has(names) ? 'layer' : 'tensor'} belongs to that tower, so transformers leaves it random`;
    yield { subject: key.join('.'), severity, message, help, at: { file: config.path, key } };
  }
  const [tower] = towers;
  if (isKnown && tower && !absent.length && !has(PROJECTOR)) {
    const message =
      'no tensor looks like the projector between the tower and the language model; if it is lost, transformers leaves it random';
    yield {
      subject: 'projector',
      severity: 'warning',
      message,
      help: restoreAdvice('it'),
      at: { file: config.path, key: tower.key },
    };
  }
}

function* stackProblems({ config, tensors }: Known): Iterable<Problem> {
  for (const field of absentStacks(tensors, config)) {
    yield {
      subject: field.key.join('.'),
      severity: 'warning',
      message: `${fieldText(field)}, but the checkpoint has no such layers; unless its class does without them, the loader fills them with random weights`,
      help: restoreAdvice('them'),
      at: { file: config.path, key: field.key },
    };
  }
}

function* mtpProblems({ config, tensors: { series, root }, files }: Known, family?: Family): Iterable<Problem> {
  const field = mtpCount(config);
  const depth = fieldIn(textSection(config), DEPTH_FIELDS)?.value;
  const apart = series.filter(({ template }) => isMtpName(template));
  if (
    field &&
    depth &&
    !apart.length &&
    !root.stacks.some(
      (stack) => stackLength(stack) > depth && /layers\.$/.test(stack.prefix) && !/vis/.test(stack.prefix),
    )
  ) {
    const sidecars = (files?.names ?? []).filter((name) => /mtp.*\.safetensors$/.test(name));
    yield {
      subject: 'mtp',
      severity: 'warning',
      message: `${fieldText(field)}, but the checkpoint has no multi-token-prediction layer; transformers does not need one, but speculative decoding in vLLM and SGLang does`,
      help: sidecars.length
        ? `list the tensors of ${list(sidecars)} in the index`
        : `copy the layers from the source model, or set ${field.key.at(-1)} to 0`,
      at: { file: config.path, key: field.key },
    };
  }
  const isMentioned = sectionsOf(config.value).some(({ value }) =>
    Object.keys(value).some((name) => /mtp|nextn/.test(name)),
  );
  if (apart.length && !isMentioned && family && !family.row.hasUncountedMtp) {
    const names = tensorNames(apart.flatMap(({ parameters }) => parameters));
    yield {
      subject: 'uncounted mtp',
      severity: 'warning',
      message: `the config counts no multi-token-prediction layer, so no loader uses ${nameList(names, 1)}`,
      help: 'restore the count from the source model’s config, or remove the tensors',
      tensors: names,
    };
  }
}

export const missingComponent = defineRule({
  id: 'missing-component',
  severity: 'error',
  needs: ['config', 'tensors'],
  stage: 'structure',
  about: 'loss',
  docs: {
    summary: 'The config declares a part of the model that the checkpoint does not have.',
    why: 'A part that is stored only once has no sibling to show that it is gone. The loader fills it with random weights.',
    reports: [
      'For a known family: no embedding, final norm or untied head; no layers or no experts at all; a declared tower with no layers.',
      'As warnings, for a known family: no classifier head, and nothing that looks like a tower’s projector.',
      'As warnings, for other families: a causal language model with nothing that looks like an embedding, final norm or head; a declared vision, audio or speech tower with no tensors.',
      'As warnings: a counted encoder, decoder or other stack with no layers; a tied embedding stored only as the head; multi-token-prediction layers that are counted but absent, or the reverse.',
    ],
    allows: [
      'Draft models for speculative decoding, which keep their parent’s config.',
      'No head with tied embeddings, by the flag or by the family’s default.',
      'A spare copy of a tied head.',
    ],
  },
  *check(facts) {
    const { config, tensors, checkpoint } = facts;
    if (isWrapped(facts) || checkpoint.loader === 'other') return;
    const family = familyOf(facts);
    if (!family) yield { skipped: unknownFamily(config) };
    const declared = declaredFamily(config);
    if (declared && isDraftModel(config, tensors)) return;
    if (declared && !tensors.stacks.length) {
      const message = `the checkpoint has no layers, so ${architectureOf(config) ?? 'the model'} is left random`;
      // A format with a loader of its own may keep each layer in a file that no index lists.
      const mayBeBeside =
        checkpoint.form === 'single' && facts.files?.names.some((name) => /layers?.*\.safetensors$/.test(name));
      return yield {
        subject: 'layers',
        severity: mayBeBeside ? 'warning' : undefined,
        message,
        help: 'export again, with the whole model gathered',
      };
    }
    yield* family ? backboneProblems(facts, family) : generalProblems(facts);
    yield* towerProblems(facts, family);
    yield* stackProblems(facts);
    if (!isMlx(facts)) yield* mtpProblems(facts, family);
  },
});

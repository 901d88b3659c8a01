// Plugins are plain JavaScript, so nothing else has checked what they export or yield.

import { isAbsolute, posix } from 'node:path';
import { type Check, hasNamedTensors, type Outcome } from '../engine/check.js';
import { POLICY } from '../engine/problem.js';
import type { Location } from '../engine/report.js';
import * as basic from '../facts/basic.js';
import type { Document, Facts } from '../facts/checkpoint.js';
import type { Context, Fact } from '../facts/context.js';
import { asObject, asString, asStrings } from '../formats/json/json.js';
import { unsafeShardName } from '../formats/shard-index.js';
import { CannotRun, messageOf } from '../util/errors.js';
import { isHubPath, joinPath } from '../util/paths.js';
import { pluginFix } from './fix.js';
import type { Problem, Rule } from './types.js';

type Given = Parameters<Rule['check']>[0];

const { checkpoint, indexFile, index, configFiles, config, files, headers, tensors, baseRevision: base } = basic;
const FACTS: Record<keyof Facts, Fact<unknown>> = {
  checkpoint,
  indexFile,
  index,
  configFiles,
  config,
  files,
  headers,
  tensors,
  base,
};

function errorIn(rule: unknown, others: readonly Pick<Rule, 'id'>[]): string | undefined {
  const { id, severity, needs, docs, check, reads = [], appliesTo = hasNamedTensors } = asObject(rule) ?? {};
  if (typeof id !== 'string' || !/^[a-z][a-z0-9/-]*$/.test(id)) {
    return 'export a rule or a list of rules as the default, each with an id in lower case with hyphens';
  }
  if (others.some((other) => other.id === id)) return `the id ${id} is taken`;
  if (severity !== 'error' && severity !== 'warning') return `${id} needs a severity, "error" or "warning"`;
  if (!Array.isArray(needs) || !needs.every((fact) => Object.hasOwn(FACTS, fact)))
    return `${id} needs "needs", a list from: ${Object.keys(FACTS).join(', ')}`;
  if (!Array.isArray(reads) || reads.some((name) => typeof name !== 'string' || unsafeShardName(name)))
    return `${id} has "reads", which must be a list of files inside the model's folder`;
  if (typeof appliesTo !== 'function') return `${id} has "appliesTo", which must be a function`;
  const { summary, why } = asObject(docs) ?? {};
  if (typeof summary !== 'string' || typeof why !== 'string') return `${id} needs docs with a summary and a why`;
  return typeof check === 'function' ? undefined : `${id} needs a check function`;
}

function validProblem(outcome: unknown): Problem {
  const { message, help, subject = '', severity = 'error', tensors = [], at } = asObject(outcome) ?? {};
  if (asStrings([message, help, subject]).length < 3) throw new Error('a problem needs a message and a help text');
  if (severity !== 'error' && severity !== 'warning') throw new Error('a severity is "error" or "warning"');
  if (!Array.isArray(tensors) || asStrings(tensors).length < tensors.length)
    throw new Error('tensors is a list of names');
  const { tensor, shard, file, key = [], offset = 0 } = asObject(at) ?? {};
  const isPlace = asStrings([tensor, shard, file]).length === 1 && Array.isArray(key) && Number.isInteger(offset);
  if (at !== undefined && !isPlace) throw new Error('a location names one tensor, shard or file');
  return outcome as Problem;
}

/** A plugin names a file from the model's folder, or by the path that the facts give. */
function pathOf(file: string, { checkpoint, base, documents }: Given): string {
  const read = [...(documents?.values() ?? [])].find(({ path }) => path === file) ?? documents?.get(file);
  if (read) return read.path;
  const isInFolder = [checkpoint, base?.checkpoint].some((known) => known && file.startsWith(`${known.folder}/`));
  if (isHubPath(file) || isAbsolute(file)) return file;
  if (isInFolder || file === checkpoint.folder) return posix.normalize(file);
  const path = joinPath(checkpoint.folder, posix.normalize(file));
  return isHubPath(path) ? path : posix.normalize(path);
}

function outcomeOf(yielded: unknown, rule: Rule, facts: Given): Outcome {
  const skipped = asString(asObject(yielded)?.skipped);
  if (skipped !== undefined) return { unread: skipped };
  const { message, help, subject = message, severity = rule.severity, tensors, at, fix } = validProblem(yielded);
  const file = asString(asObject(at)?.file);
  const place = file ? ({ ...at, file: pathOf(file, facts) } as Location) : at;
  return {
    subject,
    message,
    help,
    unproven: severity === 'warning',
    tensors,
    at: place,
    fix: fix && pluginFix(fix, (name) => pathOf(name, facts)),
  };
}

async function readDocument({ folder }: Context, name: string): Promise<[string, Document]> {
  if (!name.endsWith('.json')) return [name, await folder.text(name)];
  const file = await folder.json(name);
  return [name, { ...file, text: file.json?.text }];
}

export interface PluginCheck extends Check {
  /** A change to one of these files touches the checkpoint beside it. */
  readonly reads: readonly string[];
}

/** A plugin's rule as the engine runs it. Whatever it throws names `file`, and `others` have the ids that are taken. */
export function asCheck(exported: unknown, file: string, others: readonly Pick<Rule, 'id'>[]): PluginCheck {
  const error = errorIn(exported, others);
  if (error) throw new CannotRun(`plugin ${file}: ${error}`);
  const rule = exported as Rule;
  const { id, severity, docs, needs, reads } = rule;
  function attributed<Result>(work: () => Result): Result {
    try {
      return work();
    } catch (cause) {
      throw new CannotRun(`plugin ${file} threw: ${messageOf(cause)}`);
    }
  }
  const documents = async (context: Context) =>
    reads && new Map(await Promise.all(reads.map((name) => readDocument(context, name))));
  return {
    rule: { id, severity, docs, needs },
    reads: reads ?? [],
    what: '',
    impacts: [POLICY],
    appliesTo: (checkpoint) => attributed(() => (rule.appliesTo ?? hasNamedTensors)(checkpoint)),
    needs: Object.fromEntries(needs.map((name) => [name, FACTS[name]])),
    optional: { ...FACTS, documents },
    run(known) {
      const facts = known as unknown as Given;
      const yielded = attributed(() => {
        const outcomes: unknown = rule.check(facts);
        if (outcomes instanceof Promise) outcomes.catch(() => {});
        if (!(Symbol.iterator in Object(outcomes)))
          throw new Error('check must be a generator or return a list, and not be async');
        return [...(outcomes as Iterable<unknown>)];
      });
      return yielded.map((outcome) => outcomeOf(outcome, rule, facts));
    },
  };
}

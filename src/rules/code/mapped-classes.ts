import { inputsOf } from '../../data/libraries.js';
import type { LoaderId } from '../../data/releases.js';
import { breaksSomeUses, defineFolderCheck, fails, type Outcome, type Problem } from '../../engine/check.js';
import { config } from '../../facts/basic.js';
import type { Checkpoint, Config } from '../../facts/checkpoint.js';
import { neededCode } from '../../facts/converted-weights.js';
import {
  type CodeFile,
  type CodeReference,
  importedFile,
  type RemoteCode,
  reachedFrom,
} from '../../facts/remote-code.js';
import { type Role, roleOf } from '../../facts/roles.js';
import { unreadFile } from '../../facts/unread.js';
import { groupBy, unique } from '../../util/collections.js';
import { list, quoted, shorten } from '../../util/words.js';
import { renameFiles } from '../renames.js';
import { unreadableProblems } from '../small-files.js';
import { missingCode } from './rules.js';

/** A problem in the code, with the reference that leads to it. */
interface CodeError extends Problem {
  readonly subject: string;
  readonly reference: CodeReference;
}

const DAMAGE = {
  encoding: { is: 'is not UTF-8 text', help: 'save it as UTF-8' },
  'byte-order-mark': { is: 'starts with a byte-order mark', help: 'save it as UTF-8 without a byte-order mark' },
  conflict: { is: 'holds a merge conflict', help: 'resolve the conflict' },
};

/** By the class that reads a reference, where that is no Auto class. */
const LOADERS = new Map<string, LoaderId>([
  ['DiffusionPipeline', 'diffusers'],
  ['SentenceTransformer', 'sentence-transformers'],
]);

const isAbsent = (file?: CodeFile): boolean => file?.state === 'absent' || file?.state === 'refused';

function importHelp(module: string, name: string): string {
  if (module.startsWith('.'))
    return 'import it by its full name, such as transformers.utils: remote code has no parent';
  return module.includes('.')
    ? 'move the file beside the one that imports it: transformers does not follow an import into a package'
    : `add ${name}, or remove the import; it counts even inside try`;
}

function* fileErrors(code: RemoteCode, file: CodeFile, checkpoint: Checkpoint): Iterable<Omit<CodeError, 'reference'>> {
  const { name, path, python } = file;
  for (const problem of unreadableProblems(file, checkpoint)) yield { ...problem, subject: name };
  if (python?.damage) {
    const { is, help } = DAMAGE[python.damage];
    yield { subject: name, message: `${name} ${is}`, help, at: { file: path } };
  }
  for (const { name: module, offset } of python?.imports ?? []) {
    const imported = importedFile(name, module);
    if (!isAbsent(code.files.get(imported))) continue;
    yield {
      subject: imported,
      message: `${name} imports from .${shorten(module, 80)}, but there is no ${shorten(imported, 80)}`,
      help: importHelp(module, shorten(imported, 80)),
      at: { file: path, offset, length: module.length },
      lacks: [imported],
    };
  }
}

function* errorsOf(code: RemoteCode, reference: CodeReference, checkpoint: Checkpoint): Iterable<CodeError> {
  const { at, text, target, user } = reference;
  if (!target) {
    const help = 'name a file in this folder and a class in it, with one dot between them';
    return yield { reference, subject: text, message: `${quoted(text)} is not of the form module.Class`, help, at };
  }
  const name = shorten(target.file, 80);
  const file = code.files.get(target.file);
  if (isAbsent(file)) {
    const near = code.names.find((other) => other.toLowerCase() === target.file.toLowerCase());
    const help = near
      ? `rename ${near} to ${name}`
      : `copy ${name} from the source model, with the files that it imports`;
    const message = `${user} is mapped to ${shorten(text, 120)}, but there is no ${name}`;
    const fix = near ? renameFiles(checkpoint.folder, [near, target.file]) : undefined;
    return yield { reference, subject: target.file, message, help, at, fix, lacks: [target.file] };
  }
  if (file?.python?.names && !file.python.damage && !file.python.names.has(target.className)) {
    const classes = file.python.classes.toReversed();
    yield {
      reference,
      subject: text,
      message: `${name} neither defines nor imports ${shorten(target.className, 80)}`,
      help: `correct the name${classes.length ? `; the file has ${list(classes.map((one) => shorten(one, 60)))}` : ', or restore the file'}`,
      at,
    };
  }
  for (const reached of reachedFrom(code, target.file)) {
    const other = code.files.get(reached);
    for (const error of other ? fileErrors(code, other, checkpoint) : []) yield { ...error, reference };
  }
}

const mostNeeded = (errors: readonly [CodeError, ...CodeError[]]): CodeError =>
  errors.find(({ reference }) => reference.need === 'always') ?? errors[0];

/** Where no Python file was copied, that is one cause, however many are named. */
function withAbsencesJoined(errors: readonly CodeError[]): readonly CodeError[] {
  const [first, ...others] = errors.filter(({ lacks }) => lacks);
  if (!first || !others.length) return errors;
  const lacks = [first, ...others].flatMap((error) => error.lacks ?? []);
  const names = list(lacks.map((name) => shorten(name, 80)));
  const joined = {
    ...mostNeeded([first, ...others]),
    subject: 'all',
    fix: undefined,
    message: `the folder has no Python files, but its configs name ${names}`,
    help: 'copy them from the source model, with the files that they import',
    lacks,
  };
  return [joined, ...errors.filter((error) => !error.lacks)];
}

/** The impact depends on who needs the code. */
function problemOf(
  { reference: { need, user }, ...error }: CodeError,
  checkpoint: Checkpoint,
  config?: Config,
): Problem {
  const loader = LOADERS.get(user) ?? (checkpoint.loader === 'diffusers' ? 'diffusers' : 'transformers');
  const hasBuiltIn = user.startsWith('Auto') && (!config || inputsOf(config.value.model_type) !== undefined);
  const effect = {
    always: hasBuiltIn ? 'loading fails with trust_remote_code=True' : 'loading fails',
    'on request': `${user} fails with trust_remote_code=True`,
    'unless installed': 'loading fails unless a package of that name is installed',
  }[need];
  return {
    ...error,
    impacts: [(hasBuiltIn || need === 'on request' ? breaksSomeUses : fails)(loader)],
    unproven: need === 'unless installed',
    message: `${error.message}, so ${effect}`,
  };
}

function* skipsOf({ files, repositories, isCut }: RemoteCode): Iterable<Outcome> {
  const pointer = [...files.values()].find(({ standIn, python }) => standIn && !python);
  if (pointer) yield unreadFile(pointer);
  if (isCut) yield { what: 'part of the model’s code', unread: 'it has more files or mapped classes than the limit' };
  if (repositories.length)
    yield { what: 'the code in another repository', unread: list(unique(repositories).map(quoted)) };
}

export const mappedClasses = defineFolderCheck({
  rule: missingCode,
  what: 'the model’s code',
  impacts: [fails('transformers'), fails('diffusers')],
  needs: { code: neededCode },
  optional: { config },
  *run({ checkpoint, config, code }) {
    const errors = code.references.flatMap((reference) => [...errorsOf(code, reference, checkpoint)]);
    const bySubject = [...groupBy(errors, ({ subject }) => subject).values()].map(mostNeeded);
    const hasAny = (...roles: Role[]): boolean => code.names.some((name) => roles.includes(roleOf(name) as Role));
    // Weights and a config alone may be meant for a class that their project imports from elsewhere.
    const isBare = !hasAny('code', 'tokenizerConfig', 'vocabulary', 'processorConfig', 'pipeline', 'modules');
    for (const error of hasAny('code') ? bySubject : withAbsencesJoined(bySubject)) {
      const problem = problemOf(error, checkpoint, config);
      yield isBare && checkpoint.require !== 'weights' ? { ...problem, unproven: true } : problem;
    }
    yield* skipsOf(code);
  },
});

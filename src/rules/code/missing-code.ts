import { inputsOf } from '../../data/libraries.js';
import { type Outcome, oncePerFolder } from '../../engine/check.js';
import { breaksSomeUses, type Problem } from '../../engine/problem.js';
import { isConverted } from '../../expect/conversion.js';
import type { Checkpoint, Config } from '../../facts/checkpoint.js';
import {
  type CodeFile,
  type CodeReference,
  importedFile,
  type RemoteCode,
  remoteCodeFact,
} from '../../facts/remote-code.js';
import { type Role, roleOf } from '../../facts/roles.js';
import { unreadFile } from '../../facts/unread.js';
import { isSavedBy5 } from '../../formats/config.js';
import { groupBy, unique } from '../../util/collections.js';
import { list, quoted, shorten } from '../../util/words.js';
import { legacyCheck } from '../legacy.js';
import { unreadableProblems } from '../small-files.js';
import { missingCode } from './rules.js';

/** A fault in the code, before it is known who needs that code. */
interface Fault extends Omit<Problem, 'severity'> {
  readonly subject: string;
  readonly reference: CodeReference;
}

const DAMAGE = {
  encoding: { is: 'is not UTF-8 text', help: 'save it as UTF-8' },
  'byte-order-mark': { is: 'starts with a byte-order mark', help: 'save it as UTF-8 without a byte-order mark' },
  conflict: { is: 'holds a merge conflict', help: 'resolve the conflict' },
};

const isAbsent = (file?: CodeFile): boolean => file?.state === 'absent' || file?.state === 'refused';

const importsOf = ({ files }: RemoteCode, name: string): string[] =>
  files.get(name)?.python?.imports.map((imported) => importedFile(name, imported.name)) ?? [];

function reachedFrom(code: RemoteCode, start: string): Set<string> {
  const reached = new Set([start]);
  for (const name of reached) for (const imported of importsOf(code, name)) reached.add(imported);
  return reached;
}

function importHelp(module: string, name: string): string {
  if (module.startsWith('.'))
    return 'import it by its full name, such as transformers.utils: remote code has no parent';
  return module.includes('.')
    ? 'move the file beside the one that imports it: transformers does not follow an import into a package'
    : `add ${name}, or remove the import; it counts even inside try`;
}

function* fileFaults(code: RemoteCode, file: CodeFile, checkpoint: Checkpoint): Iterable<Omit<Fault, 'reference'>> {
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

function* faultsOf(code: RemoteCode, reference: CodeReference, checkpoint: Checkpoint): Iterable<Fault> {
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
    return yield { reference, subject: target.file, message, help, at, lacks: [target.file] };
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
    for (const fault of other ? fileFaults(code, other, checkpoint) : []) yield { ...fault, reference };
  }
}

const gravest = (faults: readonly [Fault, ...Fault[]]): Fault =>
  faults.find(({ reference }) => reference.need === 'always') ?? faults[0];

/** Where no Python file was copied, that is one cause, however many are named. */
function withAbsencesJoined(faults: readonly Fault[]): readonly Fault[] {
  const [first, ...others] = faults.filter(({ lacks }) => lacks);
  if (!first || !others.length) return faults;
  const lacks = [first, ...others].flatMap((fault) => fault.lacks ?? []);
  const names = list(lacks.map((name) => shorten(name, 80)));
  const joined = {
    ...gravest([first, ...others]),
    subject: 'all',
    message: `the folder has no Python files, but its configs name ${names}`,
    help: 'copy them from the source model, with the files that they import',
    lacks,
  };
  return [joined, ...faults.filter((fault) => !fault.lacks)];
}

/** What follows from a fault depends on who needs the code. */
function problemOf({ reference: { need, user }, ...fault }: Fault, config?: Config): Problem {
  const hasBuiltIn = user.startsWith('Auto') && (!config || inputsOf(config.value.model_type) !== undefined);
  const effect = {
    always: hasBuiltIn ? 'loading fails with trust_remote_code=True' : 'loading fails',
    'on request': `${user} fails with trust_remote_code=True`,
    'unless installed': 'loading fails unless a package of that name is installed',
  }[need];
  return {
    ...fault,
    severity: need === 'always' && !hasBuiltIn ? undefined : 'warning',
    message: `${fault.message}, so ${effect}`,
    help: fault.help + (hasBuiltIn && config ? '; or remove auto_map, since transformers has this model type' : ''),
  };
}

/** From a local folder, 4.57 copies only the files that a mapped file imports directly. */
function* indirectProblems(code: RemoteCode): Iterable<Problem> {
  const starts = (user: RegExp): string[] =>
    code.references.flatMap((one) => (user.test(one.user) && one.need === 'always' && one.target?.file) || []);
  for (const start of unique(starts(/^Auto/))) {
    const copied = new Set([start, ...starts(/^AutoConfig$/)].flatMap((name) => [name, ...importsOf(code, name)]));
    const left = [...reachedFrom(code, start)].filter((name) => !copied.has(name) && code.files.get(name)?.python);
    if (!left[0]) continue;
    return yield {
      subject: 'indirect',
      severity: 'warning',
      message: `${start} reaches ${list(left)} only through other files, so transformers 4.57 fails on a local copy of this folder; 5 loads it`,
      help: `import a name from each in ${start} too, as in "from .${left[0].slice(0, -'.py'.length)} import …"`,
      at: { file: code.files.get(start)?.path ?? start },
    };
  }
}

function* skipsOf({ files, repositories, isCut }: RemoteCode): Iterable<Outcome> {
  const pointer = [...files.values()].find(({ standIn, python }) => standIn && !python);
  if (pointer) yield unreadFile(pointer, 'the model’s code');
  if (isCut) yield { unread: 'part of the model’s code: it has more files or mapped classes than the limit' };
  if (repositories.length)
    yield { unread: `the code in another repository: ${list(unique(repositories).map(quoted))}` };
}

export const missingCodeCheck = legacyCheck({
  rule: missingCode,
  needs: [],
  asks: { code: remoteCodeFact, isConverted },
  appliesTo: oncePerFolder,
  *check({ checkpoint, config, code, isConverted }) {
    if (!code) return;
    if (isConverted && config) return yield { unread: 'the model’s code: its weights are for another runtime' };
    const faults = code.references.flatMap((reference) => [...faultsOf(code, reference, checkpoint)]);
    const bySubject = [...groupBy(faults, ({ subject }) => subject).values()].map(gravest);
    const hasAny = (...roles: Role[]): boolean => code.names.some((name) => roles.includes(roleOf(name) as Role));
    // Weights and a config alone may be meant for a class that their project imports from elsewhere.
    const isBare = !hasAny('code', 'tokenizerConfig', 'vocabulary', 'processorConfig', 'pipeline', 'modules');
    for (const fault of hasAny('code') ? bySubject : withAbsencesJoined(bySubject)) {
      const problem = problemOf(fault, config);
      yield isBare && checkpoint.require !== 'weights' ? { ...problem, severity: 'warning' } : problem;
    }
    const impacts = [breaksSomeUses('transformers', { before: '5.0', isAdvisory: !config || !isSavedBy5(config) })];
    for (const problem of indirectProblems(code)) yield { ...problem, impacts };
    yield* skipsOf(code);
  },
});

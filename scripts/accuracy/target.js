// What transformers 5 saves, loaded by 4.57 and linted under --target transformers@4.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { askPython } from '../environments.js';
import { hasError, lint } from './lint.js';

const TOLERANCE = 1e-3;

/** The advice that is an edit of the object that the finding points into, and that edit. */
const EDITS = [
  [/^add (".*) beside it$/, (object, fields) => Object.assign(object, JSON.parse(`{${fields}}`))],
  [
    /^set it to (\w+) in (\w+) too$/,
    (object, value, name) => Object.assign(object[name], { tie_word_embeddings: value === 'true' }),
  ],
  [/^set tokenizer_class to "(\w+)"/, (object, name) => Object.assign(object, { tokenizer_class: name })],
  [
    /^rename the key to (\w+)/,
    (object, name) => Object.assign(object, { [name]: object.extra_special_tokens, extra_special_tokens: undefined }),
  ],
];

function follow(root, { file, subject, help }) {
  const [pattern, edit] = EDITS.find(([advice]) => advice.test(help));
  const value = JSON.parse(readFileSync(join(root, file), 'utf8'));
  const parent = subject
    .split('.')
    .slice(0, -1)
    .reduce((object, key) => object[key], value);
  edit(parent, ...pattern.exec(help).slice(1));
  // 5 refuses a whole number where it wants a float.
  const floats = /("(?:\w*theta|\w*factor|\w*_pct|\w*_freq|\w*dropout|\w*_scale|\w*_range|beta_\w+)": \d+)(?=,?\n)/g;
  writeFileSync(join(root, file), JSON.stringify(value, null, 2).replace(floats, '$1.0'));
}

export function trial({ folder, only }) {
  const moduleOf = (name) => (name === 'chat' ? 'accuracy.chat_model' : 'accuracy.older_target');
  const judge = (major, names) =>
    [names.filter((name) => name !== 'chat'), names.filter((name) => name === 'chat')].flatMap((group) =>
      group.length
        ? askPython([`transformers@${major}`, 'peft'], moduleOf(group[0]), [
            'judge',
            ...group.map((name) => join(folder, name)),
          ])
        : [],
    );
  askPython(['transformers', 'peft'], moduleOf('chat'), ['make', join(folder, 'chat')]);
  const names = [...askPython(['transformers', 'peft'], moduleOf(), ['make', folder]), 'chat'].filter((name) =>
    only.test(name),
  );
  const right = new Map(judge(5, names).map((verdict, i) => [names[i], verdict]));
  const faultOf = (name, { fault, scores }) => {
    if (right.get(name).fault) throw new Error(`transformers 5 fails on ${name}: ${right.get(name).fault}`);
    const differs = scores?.some((score, i) => !(Math.abs(score - right.get(name).scores[i]) < TOLERANCE));
    return fault ?? (differs ? 'its output differs' : undefined);
  };
  const examine = (chosen, majors) => {
    const verdicts = majors.map((major) => judge(major, chosen));
    return lint(folder, chosen, ['--target', 'transformers@4']).map(({ findings }, i) => ({
      name: chosen[i],
      findings: findings.filter(({ severity }) => severity === 'error'),
      fault: verdicts.map((verdict) => faultOf(chosen[i], verdict[i])).find(Boolean),
    }));
  };
  const untargeted = lint(folder, names).map((report, i) => ({ ...report, name: names[i] }));
  const saved = examine(names, [4]);
  const isEdit = ({ help }) => EDITS.some(([advice]) => advice.test(help));
  const editable = saved.filter(({ findings }) => findings.length && findings.every(isEdit));
  for (const finding of editable.flatMap(({ findings }) => findings)) follow(folder, finding);
  const mended = examine(
    editable.map(({ name }) => name),
    [4, 5],
  );
  const figure = (label, cases, isRight) => ({
    label,
    cases: cases.length,
    wrong: cases
      .filter((one) => !isRight(one))
      .map(({ name, fault, findings }) => `${name}: ${fault ?? 'it works'}; ${findings[0]?.message ?? 'no error'}`),
    least: 100,
  });
  return [
    figure('no error without the target', untargeted, (one) => !hasError(one)),
    figure(
      'error where 4.57 fails or differs',
      saved.filter(({ fault }) => fault),
      hasError,
    ),
    figure(
      'no error where 4.57 agrees',
      saved.filter(({ fault }) => !fault),
      (one) => !hasError(one),
    ),
    figure('both agree after an advised edit', mended, (one) => !one.fault && !hasError(one)),
  ];
}

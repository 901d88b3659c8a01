import { type Problem, valueAt } from '../../engine/problem.js';
import { type AdapterConfig, METHODS, PEFT_VERSION, TASKS } from '../../formats/adapter.js';
import { pythonRefuses } from '../../formats/patterns.js';
import { mistypedFrom } from '../../util/nearest.js';
import { isLaterRelease } from '../../util/versions.js';
import { list, quoted } from '../../util/words.js';

/** What peft refuses in adapter_config.json before it opens any weight. */
export function* fieldProblems(config: AdapterConfig): Iterable<Problem> {
  const { path, value, method, rank, targets, layers, layersPatterns } = config;
  const refused = (field: string, why: string, help: string, isCertain = true): Problem => ({
    subject: field,
    severity: isCertain ? undefined : 'warning',
    message: `${field} is ${quoted(value[field])}, ${why}, so peft ${isCertain ? '' : `${PEFT_VERSION} `}cannot load the adapter`,
    help,
    at: field in value ? valueAt(config, field) : { file: path },
  });
  const meant = mistypedFrom(method ?? '', METHODS);
  if (!method) yield refused('peft_type', 'where it should name the method', 'set it, for example to "LORA"');
  else if (meant) yield refused('peft_type', 'which is mistyped', `write "${meant}"`);
  else if (!METHODS.includes(method))
    yield refused('peft_type', 'an unknown method', 'correct it, or say which library the adapter needs', false);
  if (value.task_type != null && !TASKS.includes(config.task ?? '')) {
    const help = `set it to null or to one of ${list(TASKS, TASKS.length)}`;
    yield refused('task_type', 'an unknown task', help, !isLaterRelease(value.peft_version, PEFT_VERSION));
  }
  for (const field of ['target_modules', 'exclude_modules']) {
    const pattern = value[field];
    if (typeof pattern === 'string' && pythonRefuses(pattern))
      yield refused(field, 'which is no regular expression', 'correct the pattern, or give a list of names');
  }
  if (method !== 'LORA') return;
  if (!rank) yield refused('r', 'not a whole number above zero', 'write the rank as an integer, with no quotes');
  for (const field of ['lora_alpha', 'lora_dropout']) {
    if (!['number', 'undefined'].includes(typeof value[field]))
      yield refused(field, 'not a number', 'write the value that was used in training, with no quotes');
  }
  if (typeof value.lora_alpha === 'number' && !Number.isFinite(value.lora_alpha)) {
    yield {
      subject: 'lora_alpha',
      message: `lora_alpha is ${value.lora_alpha}, so the output of every adapted module is not finite`,
      help: 'write the value that was used in training',
      at: valueAt(config, 'lora_alpha'),
    };
  }
  if (typeof targets === 'string' && value.layers_to_transform != null)
    yield refused('layers_to_transform', 'while target_modules is a pattern', 'set it to null, or list the targets');
  else if (layersPatterns.length && !layers)
    yield refused('layers_pattern', 'with no layers_to_transform', 'set it to null');
}

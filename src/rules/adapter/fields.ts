import { featureNames, newestName, newestRelease, releasesWith, supports } from '../../data/releases.js';
import { defineFolderCheck, fails, loadsWrong, type Problem, safeFix, unsafeFix, valueAt } from '../../engine/check.js';
import { adapterConfig } from '../../facts/adapter.js';
import { asCount, asString } from '../../formats/json/json.js';
import { pythonRefuses } from '../../formats/patterns.js';
import { mistypedFrom, nearest } from '../../util/nearest.js';
import { isLaterRelease } from '../../util/versions.js';
import { list, quoted } from '../../util/words.js';
import { numberIn, setTo, typoFix, unquoting } from '../edits.js';
import { invalidAdapter } from './rules.js';

/** What peft refuses in adapter_config.json before it opens any weight. */
export const fields = defineFolderCheck({
  rule: invalidAdapter,
  what: 'the fields of the adapter',
  impacts: [fails('peft')],
  needs: { config: adapterConfig },
  *run({ config }) {
    const { path, value, method, rank, targets, layers, layersPatterns } = config;
    const refused = (field: string, why: string, help: string, unproven = false): Problem => ({
      subject: field,
      unproven,
      message: `${field} is ${quoted(value[field])}, ${why}, so the adapter does not load`,
      help,
      at: field in value ? valueAt(config, field) : { file: path },
    });
    const meant = mistypedFrom(method ?? '', featureNames('peft', 'method'));
    const set = (field: string, right: unknown, graded = safeFix) => ({ fix: setTo(graded, config, [field], right) });
    // AdaLoRA has LoRA's fields, and more.
    const isLora = 'lora_alpha' in value && !('init_r' in value);
    if (!method)
      yield {
        ...refused('peft_type', 'where it should name the method', 'set it, for example to "LORA"'),
        ...(isLora && set('peft_type', 'LORA', unsafeFix)),
      };
    else if (meant)
      yield { ...refused('peft_type', 'which is a typo', `write "${meant}"`), ...set('peft_type', meant) };
    else if (!releasesWith('peft', `method/${method}`))
      yield refused(
        'peft_type',
        `a method that ${newestName('peft')} does not have`,
        'correct it, or say which library the adapter needs',
        true,
      );
    if (value.task_type != null && !supports('peft', `task/${config.task}`)) {
      const tasks = featureNames('peft', 'task');
      const help = `set it to null or to one of ${list(tasks, tasks.length)}`;
      const mayBeNew =
        isLaterRelease(value.peft_version, newestRelease('peft')) &&
        Boolean(config.task) &&
        !nearest(config.task ?? '', tasks);
      yield {
        ...refused('task_type', `a task that ${newestName('peft')} does not have`, help, mayBeNew),
        fix: typoFix(config, ['task_type'], config.task, tasks),
        // Earlier releases take it for no task.
        impacts: [fails('peft', { since: '0.14' })],
      };
    }
    for (const field of ['target_modules', 'exclude_modules']) {
      const pattern = value[field];
      if (typeof pattern === 'string' && pythonRefuses(pattern))
        yield refused(field, 'which is no regular expression', 'correct the pattern, or give a list of names');
    }
    if (method !== 'LORA') return;
    const spelt = asCount(numberIn(value.r));
    if (!rank)
      yield {
        ...refused('r', 'not a whole number above zero', 'write the rank as an integer, with no quotes'),
        ...(spelt && set('r', spelt)),
      };
    for (const field of ['lora_alpha', 'lora_dropout']) {
      if (!['number', 'undefined'].includes(typeof value[field]))
        yield {
          ...refused(field, 'not a number', 'write the value that was used in training, with no quotes'),
          fix: unquoting(config, [field], value[field]),
        };
    }
    if (value.bias !== undefined && !/^(none|all|\w+_only)$/.test(asString(value.bias) ?? ''))
      yield {
        ...refused('bias', 'which peft does not know', 'write "none", "all" or "lora_only", as in training'),
        fix: typoFix(config, ['bias'], value.bias, ['none', 'all', 'lora_only']),
      };
    if (typeof value.lora_alpha === 'number' && !Number.isFinite(value.lora_alpha)) {
      yield {
        subject: 'lora_alpha',
        impacts: [loadsWrong('any')],
        message: `lora_alpha is ${value.lora_alpha}, so the output of every adapted module is not finite`,
        help: 'write the value that was used in training',
        at: valueAt(config, 'lora_alpha'),
      };
    }
    if (typeof targets === 'string' && value.layers_to_transform != null)
      yield refused('layers_to_transform', 'while target_modules is a pattern', 'set it to null, or list the targets');
    else if (layersPatterns.length && !layers)
      yield {
        ...refused('layers_pattern', 'with no layers_to_transform', 'set it to null'),
        ...set('layers_pattern', null, unsafeFix),
      };
  },
});

import { breaksSomeUses, defineFolderCheck } from '../../engine/check.js';
import { config } from '../../facts/basic.js';
import { neededCode } from '../../facts/converted-weights.js';
import { importsOf, reachedFrom } from '../../facts/remote-code.js';
import { isSavedBy5 } from '../../formats/config.js';
import { unique } from '../../util/collections.js';
import { list } from '../../util/words.js';
import { missingCode } from './rules.js';

const IMPACT = breaksSomeUses('transformers', {
  before: '5.0',
  isAdvisory: true,
  does: 'fails on a local copy of this folder',
});

/** From a local folder, transformers 4 copies only the files that a mapped file imports directly. */
export const indirectImports = defineFolderCheck({
  rule: missingCode,
  what: 'the model’s code',
  impacts: [IMPACT],
  needs: { code: neededCode },
  optional: { config },
  *run({ code, config }) {
    const starts = (user: RegExp): string[] =>
      code.references.flatMap((one) => (user.test(one.user) && one.need === 'always' && one.target?.file) || []);
    for (const start of unique(starts(/^Auto/))) {
      const copied = new Set([start, ...starts(/^AutoConfig$/)].flatMap((name) => [name, ...importsOf(code, name)]));
      const left = [...reachedFrom(code, start)].filter((name) => !copied.has(name) && code.files.get(name)?.python);
      if (!left[0]) continue;
      return yield {
        subject: 'indirect',
        items: left,
        impacts: [{ ...IMPACT, isAdvisory: !config || !isSavedBy5(config) }],
        message: `${start} reaches ${list(left)} only through other files`,
        help: `import a name from each in ${start} too, as in "from .${left[0].slice(0, -'.py'.length)} import …"`,
        at: { file: code.files.get(start)?.path ?? start },
      };
    }
  },
});

import { defineFolderCheck, loadsWrong, valueAt } from '../../engine/check.js';
import { type AdaptedModule, adapterContents, chooser, tensorsOf } from '../../expect/adapter-modules.js';
import { adapterConfig, baseModelFact } from '../../facts/adapter.js';
import type { Config } from '../../facts/checkpoint.js';
import { type AdapterConfig, ALL_LINEAR } from '../../formats/adapter.js';
import { typeOf } from '../../formats/config.js';
import { asObject, asString } from '../../formats/json/json.js';
import { decideEach } from '../../formats/patterns.js';
import { shorten } from '../../util/words.js';
import { PATH_CHANGES, type PathChange } from './path-changes.js';
import { releaseCheck } from './releases.js';

/** `isOutside`: its code is not that of transformers, so no release moves its modules. */
function originOf({ value }: AdapterConfig, base?: Config): { type?: string; isOutside?: boolean } {
  // peft records the class of the base only for an adapter with no task.
  const library = asString(asObject(value.auto_mapping)?.parent_library);
  const [, folder] = /^transformers\.models\.(\w+)\./.exec(library ?? '') ?? [];
  if (library) return { type: folder, isOutside: !folder };
  return base && !base.value.auto_map ? { type: typeOf(base) } : { isOutside: Boolean(base) };
}

/** peft renames tensors and not targets, so a target that spells out the older path finds nothing. */
function untargeted({ targets }: AdapterConfig, modules: readonly AdaptedModule[], { renamed }: PathChange) {
  if (!renamed || !targets || targets === ALL_LINEAR) return [];
  const isTarget = chooser(targets);
  const { answers } = decideEach(modules, ({ name }) => isTarget(name) && !isTarget(renamed(name)));
  return modules.filter((module) => answers.get(module));
}

export const paths = defineFolderCheck({
  ...releaseCheck,
  what: 'which releases of transformers have the adapter’s modules',
  needs: { config: adapterConfig, contents: adapterContents },
  optional: { base: baseModelFact },
  *run({ config, contents: { modules: all, at }, base }) {
    const { type, isOutside } = originOf(config, base?.config);
    if (isOutside) return;
    for (const change of PATH_CHANGES) {
      const { subject, path, types, baseName, holds, says, impacts, help } = change;
      const modules = all.filter(({ name }) => path.test(name));
      const isOfType = type ? types?.(type) : baseName?.test(config.base ?? '');
      if (!modules[0] || isOfType === false || holds?.({ config, modules, all }) === false) continue;
      const unproven = Boolean(types && !type);
      const lost = untargeted(config, modules, change);
      if (lost[0]) {
        yield {
          subject,
          unproven,
          impacts: [
            loadsWrong('peft', {
              with: { loader: 'transformers', since: '4.52' },
              does: 'does not find those modules',
            }),
          ],
          message: `target_modules ${says} (${shorten(lost[0].name, 120)})`,
          help: 'load it with transformers 4.51 or older',
          at: valueAt(config, 'target_modules'),
          tensors: tensorsOf(lost),
        };
        continue;
      }
      yield {
        subject,
        unproven,
        impacts: impacts(config.method === 'LORA', modules),
        message: `the adapter ${says} (${shorten(modules[0].name, 120)})`,
        help,
        at,
        tensors: tensorsOf(modules),
      };
    }
  },
});

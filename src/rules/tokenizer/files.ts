import { isGenericTokenizer } from '../../data/libraries.js';
import { breaksSomeUses, defineFolderCheck, fails, type Outcome } from '../../engine/check.js';
import type { Checkpoint } from '../../facts/checkpoint.js';
import { type Tokenizer, tokenizer } from '../../facts/tokenizer/tokenizer.js';
import { agree, list, quoted } from '../../util/words.js';
import { restoreAdvice } from '../advice.js';
import { fileOutcomes, jsonOutcomes } from '../small-files.js';
import { invalidTokenizer } from './rules.js';
import { settingProblems } from './settings.js';

function* absentFiles({ files, chosen, settingsFile }: Tokenizer, checkpoint: Checkpoint): Iterable<Outcome> {
  const lacks = files.filter(({ state }) => state === 'absent').map(({ name }) => name);
  if (!lacks.length) return;
  const alternatives = chosen.facts?.isFast && !lacks.includes('tokenizer.json') ? ['tokenizer.json'] : [];
  const absence = alternatives.length
    ? `there is neither tokenizer.json nor ${list(lacks)}`
    : `${list(lacks)} ${agree(lacks.length, 'is', 'are')} missing`;
  if (checkpoint.require === 'index') yield { what: 'the vocabulary', unread: absence };
  else {
    yield {
      subject: 'absent',
      // An adapter's users take the base model's tokenizer, and other runtimes have files of their own.
      unproven: checkpoint.loader === 'peft' || checkpoint.loader === 'other' || !chosen.namedIn,
      message: `${absence}, so ${chosen.name} fails to load, or loads with no vocabulary`,
      help: restoreAdvice(alternatives[0] ?? list(lacks)),
      at: settingsFile.state === 'absent' ? undefined : { file: settingsFile.path, key: ['tokenizer_class'] },
      lacks: alternatives.length && lacks.length === files.length ? alternatives : lacks,
    };
  }
}

/** What keeps a tokenizer's own files from loading, whatever the model. */
export function* tokenizerFileProblems(tokenizer: Tokenizer, checkpoint: Checkpoint): Iterable<Outcome> {
  const { settingsFile, legacyFiles, files, fault, vocabulary, json, chosen } = tokenizer;
  for (const file of [settingsFile, ...legacyFiles]) yield* jsonOutcomes(file, checkpoint, 'the tokenizer');
  if (!chosen.isRemote) yield* settingProblems(tokenizer);
  for (const file of files) {
    if (file !== fault?.file) yield* fileOutcomes(file, checkpoint, 'the vocabulary', Boolean(vocabulary ?? file.json));
  }
  yield* absentFiles(tokenizer, checkpoint);
  if (fault) {
    const { file, cause, help = restoreAdvice(file.name), key, offset } = fault;
    const at = key ? ({ file: file.path, key, on: 'value' } as const) : { file: file.path, offset };
    // With a class that no library has, the file may be in a format of its own.
    const unproven = !chosen.facts && !chosen.isRemote && key?.[0] !== 'version';
    yield { subject: file.name, unproven, message: `${file.name} ${cause}, so the tokenizer does not work`, help, at };
  }
  // Another class sets the id itself.
  if (json?.lacksUnknownId && isGenericTokenizer(chosen.name)) {
    yield {
      subject: 'unk_id',
      impacts: [breaksSomeUses('own')],
      message: 'the Unigram model has no unk_id, so text with an unknown character fails to encode',
      help: 'write the id of the unknown token there, or give the trainer an unk_token',
      at: { file: files[0]?.path ?? '', key: ['model', 'unk_id'], on: 'value' },
    };
  }
  if (json?.absentUnknown !== undefined) {
    yield {
      subject: 'unk_token',
      impacts: [breaksSomeUses('own')],
      message: `the unknown token ${quoted(json.absentUnknown)} is not in the vocabulary, so text with an unknown character fails to encode`,
      help: 'name a token that the vocabulary has',
      at: { file: files[0]?.path ?? '', key: ['model', 'unk_token'], on: 'value' },
    };
  }
}

export const tokenizerFiles = defineFolderCheck({
  rule: invalidTokenizer,
  what: 'the tokenizer',
  impacts: [fails('own')],
  needs: { tokenizer },
  run: ({ tokenizer, checkpoint }) => tokenizerFileProblems(tokenizer, checkpoint),
});

import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { llama, pointerText, writeCheckpoint } from '../../scripts/checkpoints.js';
import { joined, torchFile } from '../../scripts/weight-files.js';
import { bestCheckpoint } from '../../src/rules/training/best-checkpoint.js';
import { olderState } from '../../src/rules/training/older-state.js';
import { stateFiles, stateJson } from '../../src/rules/training/state-files.js';
import { checkpointFiles, edit, safetensors, testCheck } from '../support/checks.js';
import { scratch, write } from '../support/files.js';
import { OID } from '../support/pointers.js';
import { verdicts } from '../support/run.js';

const SAVED = joined(torchFile({ step: ['F32', [64]] }));
const CUT = SAVED.subarray(0, 300);
const STATE = 'trainer_state.json';
const TRAINER = { 'optimizer.pt': SAVED, 'scheduler.pt': SAVED, 'rng_state.pth': SAVED, [STATE]: { global_step: 2 } };

const inFolder = (folder, files) =>
  Object.fromEntries(Object.entries(files).map(([name, content]) => [`${folder}/${name}`, content]));
const saveAt = (step, files = {}) =>
  inFolder(`checkpoint-${step}`, { ...checkpointFiles(llama()), ...TRAINER, ...files });
const at = (name) => `checkpoint-2/${name}`;
const gone = (...names) => names.map((name) => edit.remove(at(name)));
const reported = (change, message, more = {}) => ({ name: message, change, subjects: ['files'], message, ...more });
const ACCELERATE = {
  'model.safetensors': safetensors({ weight: ['F32', [8, 8]] }),
  'optimizer.bin': SAVED,
  'random_states_0.pkl': SAVED,
};

testCheck(stateFiles, {
  from: saveAt(2),
  valid: [
    { name: 'save_only_model', change: gone('optimizer.pt', 'scheduler.pt', 'rng_state.pth') },
    { name: 'no random state', change: gone('rng_state.pth') },
    { name: 'DeepSpeed', change: [...gone('optimizer.pt', 'scheduler.pt'), edit.write(at('latest'), 'global_step2')] },
    { name: 'FSDP', change: [...gone('optimizer.pt'), edit.write(at('optimizer_0/__0_0.distcp'), 'x')] },
    { name: 'a pointer', change: [edit.write(at('optimizer.pt'), pointerText(OID, 900))], skipped: 'LFS pointers' },
    { name: 'accelerate', from: ACCELERATE },
    {
      name: 'leftovers in a published model',
      from: { ...checkpointFiles(llama()), 'scheduler.pt': SAVED, 'rng_state.pth': SAVED, 'training_args.bin': SAVED },
    },
  ],
  invalid: [
    reported(gone(STATE), 'trainer_state.json is missing, so Trainer cannot resume'),
    reported(gone('scheduler.pt'), 'scheduler.pt is missing, so Trainer resumes with a new optimizer'),
    reported(gone('optimizer.pt'), 'optimizer.pt is missing'),
    reported([edit.write(at('rng_state.pth'), '')], 'rng_state.pth is empty', { file: at('rng_state.pth') }),
    reported(
      [edit.write(at('optimizer.pt'), CUT), ...gone('scheduler.pt', 'rng_state.pth', STATE)],
      'is gone; scheduler.pt and trainer_state.json are missing',
    ),
    reported(
      [edit.rename(at('rng_state.pth'), at('rng_state_0.pth')), edit.write(at('rng_state_2.pth'), SAVED)],
      'rng_state_1.pth is missing, so Trainer resumes with other random numbers',
    ),
    reported([edit.write(at('optimizer.pt'), pointerText(OID, 900))], 'is a Git LFS pointer', { require: 'weights' }),
    reported([edit.write('optimizer.bin', CUT)], 'so accelerate cannot resume', { from: ACCELERATE }),
    reported([edit.remove('random_states_0.pkl')], 'random_states_0.pkl is missing', { from: ACCELERATE }),
    reported([edit.remove('optimizer.bin')], 'optimizer.bin is missing', { from: ACCELERATE }),
    reported([edit.write('random_states_0.pkl', CUT)], 'accelerate resumes with other', { from: ACCELERATE }),
    reported([edit.remove('model.safetensors'), edit.write('optimizer.bin', '')], 'optimizer.bin is empty', {
      from: ACCELERATE,
    }),
  ],
});

testCheck(stateJson, {
  from: saveAt(2),
  valid: [{ change: [edit.write(at(STATE), '{"log_history": [{"loss": NaN}]}')] }],
  invalid: [
    { change: [edit.write(at(STATE), '{"epoch": 1,')], subjects: [`${STATE} syntax`], message: 'cannot resume' },
  ],
});

testCheck(olderState, {
  from: saveAt(2, { [STATE]: { best_global_step: null, stateful_callbacks: {} } }),
  valid: [{ name: 'the release that added it', target: 'transformers@4.50' }],
  invalid: [
    { name: 'for 4.49', target: 'transformers@4.49', subjects: ['best_global_step'], message: 'to 4.49 cannot resume' },
    {
      name: 'for 4.40',
      target: 'transformers@4.40',
      subjects: ['best_global_step', 'stateful_callbacks'],
      fix: 'unsafe',
    },
  ],
});

const naming = (best) => ({ [STATE]: { best_model_checkpoint: best } });
testCheck(bestCheckpoint, {
  from: { ...saveAt(2), ...saveAt(10, naming('out/checkpoint-2')) },
  valid: [
    { name: 'itself', from: saveAt(2, naming('C:\\out\\checkpoint-2')) },
    {
      name: 'an older save, whose best is gone',
      change: [edit.set(at(STATE), 'best_model_checkpoint', 'checkpoint-1')],
    },
  ],
  invalid: [
    { name: 'left behind', from: saveAt(2, naming('/old/checkpoint-1')), subjects: ['best_model_checkpoint'], line: 2 },
  ],
});

test('a run that moved is reported unless it has the step of its best checkpoint', async () => {
  const folder = writeCheckpoint(join(scratch(), 'checkpoint-2'), llama());
  const lintedWith = (state) => verdicts(write(folder, STATE, state));
  const moved = { best_model_checkpoint: '/old/checkpoint-2' };
  expect(await lintedWith({ best_model_checkpoint: folder })).toEqual([]);
  expect(await lintedWith({ ...moved, best_global_step: 2 })).toEqual([]);
  expect(await lintedWith(moved)).toEqual(['warning invalid-training-state']);
});

test('a checkpoint under another name needs no tokenizer either', async () => {
  const folder = writeCheckpoint(join(scratch(), 'best'), llama());
  for (const [name, content] of Object.entries(TRAINER)) write(folder, name, content);
  expect(await verdicts(folder)).toEqual([]);
});

// The model that an adapter meets once its base is loaded, by the catalogue.
import { memberOf } from '../data/entry.js';
import { adapterFact, baseContextFact } from '../facts/adapter.js';
import type { Fact } from '../facts/context.js';
import { type AdapterConfig, TASK_CLASSES, trainedClass } from '../formats/adapter.js';
import { type Expectation, expectationOf } from './expectation.js';
import { type Model, modelOf } from './model-class.js';

export interface BaseClasses {
  readonly model: Model;
  /** The class that the base was saved from. */
  readonly saved: Expectation;
  /** The class that AutoPeftModel builds: that of the task or, with no task, the one that was trained. */
  readonly built?: Expectation;
}

function builtName(config: AdapterConfig, { entry }: Model): string | undefined {
  if (!config.task) return trainedClass(config);
  // Trainers give a multimodal model the task of its language model, and its users pick the class themselves.
  return entry.sections ? undefined : memberOf(entry.auto, TASK_CLASSES.get(config.task) ?? '');
}

/** Absent if the base was not found, or the catalogue is not sure of it. */
export const baseClasses: Fact<BaseClasses | undefined> = async ({ ask }) => {
  const config = (await ask(adapterFact))?.config;
  const model = await (await ask(baseContextFact))?.ask(modelOf);
  if (!config || !model || 'unknown' in model || !['sure', 'newer'].includes(model.trust)) return undefined;
  const name = builtName(config, model);
  return {
    model,
    saved: expectationOf(model.classes[0] ?? '', model.fields),
    built: name && memberOf(model.entry.classes, name) ? expectationOf(name, model.fields) : undefined,
  };
};

export const hasModule = ({ expectedTensors }: Expectation, module: string): boolean =>
  expectedTensors.has(`${module}.weight`);

import { sep } from 'node:path';
import { context } from '@actions/github';
import type { Inputs } from './inputs.js';

/** What can tell two jobs apart beside their inputs. The runner's name cannot, since it differs between runs. */
const VARIABLES = ['RUNNER_OS', 'RUNNER_ARCH', 'HF_ENDPOINT', 'HF_HUB_OFFLINE'];

/** The same for each run of a step, and different for two steps that may give different verdicts. */
export function commentKeyOf(inputs: Inputs, workspace: string): string {
  // Every other input counts, so a new one needs no line here.
  const { commentKey, token: _token, comment: _comment, sarif: _sarif, ...linted } = inputs;
  if (commentKey) return commentKey;
  const workflowFile = process.env.GITHUB_WORKFLOW_REF?.split('@')[0];
  const step = [context.workflow, workflowFile, context.eventName, context.job, context.action];
  // Runners differ in where they keep the workspace.
  return JSON.stringify([step, linted, VARIABLES.map((name) => process.env[name])], (_, value) =>
    typeof value === 'string' ? value.replace(workspace + sep, '') : value,
  );
}

// The data of vLLM. The newest transformers writes samples once, and every release is given the same.
import { pinsOf, readData, releasesOf, removeVllm } from '../environments.js';
import { ask } from './ask.js';
import { factsIn, featuresIn, mergeFacts, mergeFeatures } from './merge.js';
import { share, unshare } from './sharing.js';

function probe(version) {
  const transformers = releasesOf('transformers').map((each) => pinsOf(`transformers@${each}`)[0].split('==')[1]);
  const answer = ask(`vllm@${version}`, 'vllm', { samples: ask('transformers', 'vllm_samples'), transformers });
  if (process.env.SHARD_LINT_SMALL_DISK) removeVllm(`vllm@${version}`);
  return answer;
}

/** Given a release, it probes that one and any that the data lacks. The others keep what is stored. */
export function vllmData(release) {
  const stored = readData('loaders/vllm.json');
  const classes = unshare(readData('tables/vllm/classes.json'), readData('tables/vllm/shared.json'));
  const answers = releasesOf('vllm').map((version) => [
    version,
    release && release !== version && stored.probed.includes(version)
      ? { features: featuresIn(stored, version), classes: factsIn(classes, stored.probed, version) }
      : probe(version),
  ]);
  const part = (key) => answers.map(([version, answer]) => [version, answer[key]]);
  const { rows, shared } = share(mergeFacts(part('classes')));
  return { features: mergeFeatures(part('features')), tables: { classes: rows, shared } };
}

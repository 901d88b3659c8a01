// The data of mlx-lm. The newest transformers writes and runs samples once, and every release is given the same.
import { readData, releasesOf } from '../environments.js';
import { ask } from './ask.js';
import { factsIn, featuresIn, mergeFacts, mergeFeatures } from './merge.js';

const askRelease = (version, ...question) => ask([`mlx-lm@${version}`, 'transformers'], ...question);

function probe(version) {
  const types = new Set(releasesOf('mlx-lm').flatMap((each) => askRelease(each, 'mlx_lm_types')));
  return askRelease(version, 'mlx_lm', ask('transformers', 'mlx_lm_samples', [...types].sort()));
}

/** Given a release, it probes that one and any that the data lacks. The others keep what is stored. */
export function mlxData(release) {
  const answers = releasesOf('mlx-lm').map((version) => {
    const stored = release && release !== version && readData('loaders/mlx-lm.json');
    if (!stored?.probed?.includes(version)) return [version, probe(version)];
    const types = factsIn(readData('tables/mlx-lm/types.json'), stored.probed, version);
    return [version, { features: featuresIn(stored, version), types }];
  });
  const part = (key) => answers.map(([version, answer]) => [version, answer[key]]);
  return { features: mergeFeatures(part('features')), tables: { types: mergeFacts(part('types')) } };
}

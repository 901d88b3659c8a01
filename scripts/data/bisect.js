/**
 * Each release's answers by key, though it is asked only for the keys on which releases around it disagree.
 * `first` and `last` are the answers of the two ends, and `askFor(version, keys)` gives those of one between them.
 */
export function bisect(versions, first, last, askFor, isSame) {
  const answers = [first];
  answers[versions.length - 1] = last;
  const keys = Object.keys({ ...first, ...last });
  const fill = (low, high) => {
    if (high - low < 2) return;
    const middle = (low + high) >> 1;
    const open = keys.filter((key) => !isSame(answers[low][key], answers[high][key]));
    const settled = Object.entries(answers[low]).filter(([key]) => !open.includes(key));
    answers[middle] = { ...Object.fromEntries(settled), ...askFor(versions[middle], open) };
    fill(low, middle);
    fill(middle, high);
  };
  fill(0, versions.length - 1);
  return versions.map((version, i) => [version, answers[i]]);
}

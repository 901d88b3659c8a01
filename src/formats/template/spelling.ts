/** Whether one letter was added, dropped or changed, two were swapped, or only the case differs. */
export function isSlipOf(word: string, meant: string): boolean {
  if (word === meant || meant.length < 3 || Math.abs(word.length - meant.length) > 1) return false;
  let at = 0;
  while (word[at] === meant[at]) at++;
  const agreeAfter = (here: number, there: number): boolean => word.slice(at + here) === meant.slice(at + there);
  if (word.length !== meant.length) return agreeAfter(1, 0) || agreeAfter(0, 1);
  const isSwap = word[at] === meant[at + 1] && word[at + 1] === meant[at] && agreeAfter(2, 2);
  return isSwap || agreeAfter(1, 1) || word.toLowerCase() === meant.toLowerCase();
}

import type { ChangedFile, Risk } from '../api/review.ts';
import { riskWords } from '../wording/review.ts';

export const riskOrder = Object.keys(riskWords) as Risk[];

/** Riskiest first, generated last, and otherwise in git's order. */
export function riskFirst(files: ChangedFile[]): ChangedFile[] {
  const rank = ({ risks: [worst], generated }: ChangedFile): number =>
    worst ? riskOrder.indexOf(worst) : riskOrder.length + Number(generated);
  return files.toSorted((a, b) => rank(a) - rank(b));
}

/** Secrets are added apart from the other risks, because finding them means reading every changed line. */
export function withSecrets(files: ChangedFile[], paths: string[]): ChangedFile[] {
  const flagged = new Set(paths);
  const flag = (file: ChangedFile): ChangedFile => ({
    ...file,
    risks: riskOrder.filter((risk) => risk === 'secret' || file.risks.includes(risk)),
  });
  return flagged.size === 0 ? files : riskFirst(files.map((file) => (flagged.has(file.path) ? flag(file) : file)));
}

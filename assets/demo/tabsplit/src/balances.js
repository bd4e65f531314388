import { split } from './money.js';

/** What each person is owed (positive) or owes (negative). */
export function balances(expenses) {
  const totals = {};
  for (const { payer, cents, among } of expenses) {
    totals[payer] = (totals[payer] ?? 0) + cents;
    split(cents, among.length).forEach((share, index) => {
      totals[among[index]] = (totals[among[index]] ?? 0) - share;
    });
  }
  return totals;
}

import { modes } from '#main/engine/modes/index.ts';
import { installed } from '#main/system/platform/installation.ts';
import type { PacksReport } from '#shared/api/terminal.ts';
import { messageOf } from '#shared/errors.ts';
import type { Criterion, Subject } from './criteria/criterion.ts';
import { cleanDegradation } from './criteria/degradation.ts';
import { handoffRoundTrip } from './criteria/handoffs.ts';
import { gateMapping } from './criteria/mapping.ts';
import { namingRecord } from './criteria/naming.ts';
import { receiptContract } from './criteria/receipts.ts';
import { spineParity } from './criteria/spine.ts';

const criteria: Record<string, Criterion> = {
  mode_card_spine_parity: spineParity,
  gate_pack_mapping_complete: gateMapping,
  handoff_roundtrip_pass: handoffRoundTrip,
  oss_degradation_clean: cleanDegradation,
  naming_record_complete: namingRecord,
  receipt_contract_compatible: receiptContract,
};

/** Whatever is left out of `given` is Belay's own. */
export function checkPacks(given: Partial<Subject> = {}, only = Object.keys(criteria)): PacksReport {
  const subject: Subject = {
    packs: given.packs ?? installed('packs'),
    docsGlossary: given.docsGlossary ?? installed('docs', 'glossary.md'),
    checks:
      given.checks ?? Object.fromEntries(Object.entries(modes).map(([name, it]) => [name, Object.keys(it.checks)])),
    deployed: given.deployed,
  };
  const report: PacksReport = { criteria: {}, problems: {} };
  for (const [name, criterion] of Object.entries(criteria).filter(([it]) => only.includes(it))) {
    const problems: string[] = [];
    try {
      for (const problem of criterion(subject)) problems.push(problem);
    } catch (error) {
      // A file that cannot be read fails the criteria that need it, and no other.
      problems.push(messageOf(error));
    }
    report.criteria[name] = problems.length === 0;
    report.problems[name] = problems;
  }
  return report;
}

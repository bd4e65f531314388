import { z } from 'zod';
import type { SelfReportedLedger, SelfReportedList } from '../self-reported.ts';
import { takes } from './method.ts';

const inRepository = z.object({ repo: z.string() });

export const ledgerMethods = {
  list: takes(inRepository).gives<SelfReportedList>(),
  open: takes(inRepository.extend({ branch: z.string() })).gives<SelfReportedLedger>(),
};

import { z } from 'zod';
import type { SelfReportedLedger, SelfReportedList } from '../schemas/self-reported.ts';
import { byRepo, takes } from './method.ts';

export const ledgerMethods = {
  list: takes(byRepo).gives<SelfReportedList>(),
  open: takes(byRepo.extend({ branch: z.string() })).gives<SelfReportedLedger>(),
};

// Preloaded into a runner, this kills it as soon as it has written a ledger row that matches KILL_AFTER_ROW.
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';

const pattern = new RegExp(process.env.KILL_AFTER_ROW);
const { appendFileSync } = fs;

fs.appendFileSync = (file, data, ...rest) => {
  appendFileSync(file, data, ...rest);
  if (pattern.test(data)) process.kill(process.pid, 'SIGKILL');
};
syncBuiltinESMExports();

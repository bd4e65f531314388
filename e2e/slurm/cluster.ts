// Works the cluster that `with-cluster.mjs` has started.
import { execa } from 'execa';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { globSync } from 'tinyglobby';
import which from 'which';
import { readLines, type Project } from '../support/project.ts';

export const clusterFolder = process.env.BELAY_TEST_CLUSTER;
if (!clusterFolder) throw new Error('These tests need their own cluster. Run `npm run test:all -- slurm`.');

// A version manager's shim would not work with a project's throwaway HOME.
const { stdout: python } = await execa('python3', ['-c', 'import sys; print(sys.executable)']);

export const slurm = async (program: string, ...args: string[]) => (await execa(program, args)).stdout;
export const activeJobs = async () =>
  (await slurm('squeue', '-h', '-t', 'PD,R,S', '-o', '%i')).split('\n').filter(Boolean);
export const setPartition = (state: string) => slurm('scontrol', 'update', 'PartitionName=usual', `State=${state}`);

export const stopController = () => slurm('scontrol', 'shutdown', 'slurmctld');
export const startController = () => execa('slurmctld', { stdio: 'ignore' });

/** A project that uses the cluster. Its commands can read the files that `tell` writes, in `$CONTROL`. */
export function onCluster(project: Project, settings: object = {}, more: object = {}, config = {}) {
  const control = join(project.folder, 'control');
  const [bin, calls] = [join(project.folder, 'bin'), join(project.folder, 'calls')];
  for (const folder of [control, bin]) mkdirSync(folder, { recursive: true });
  writeFileSync(calls, '', { flag: 'a' });
  for (const name of ['sbatch', 'squeue']) {
    const script = `#!/bin/sh\necho ${name} >>'${calls}'\nexec ${which.sync(name)} "$@"\n`;
    writeFileSync(join(bin, name), script, { mode: 0o755 });
  }
  Object.assign(project.env, {
    SLURM_CONF: process.env.SLURM_CONF,
    CONTROL: control,
    PATH: `${bin}:${dirname(python)}:${process.env.PATH}`,
  });
  project.configure(config, { slurm: settings, read: [control], env: ['CONTROL'], ...more });
  const rows = () =>
    globSync('projects/*/campaigns/*/ledger.jsonl', { cwd: project.belayHome, absolute: true }).flatMap(readLines);
  return {
    rows,
    news: (state: string) => rows().filter((row) => row.type === 'slurm_job' && row.state === state),
    tell: (name: string, text = '') => writeFileSync(join(control, name), text),
    calls: (name: string) =>
      readFileSync(calls, 'utf8')
        .split('\n')
        .filter((it) => it === name).length,
  };
}

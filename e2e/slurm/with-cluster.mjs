// `node with-cluster.mjs COMMAND…` runs a command beside a real Slurm of four nodes. Both live in namespaces of their own,
// so they reach no network and no other Slurm, and every daemon ends with the command.
import { execa } from 'execa';
import { randomBytes } from 'node:crypto';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir, userInfo } from 'node:os';
import { delimiter, join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import which from 'which';

const nodes = ['n1', 'n2', 'n3', 'n4'];
const command = process.argv.slice(2);

// Slurm resolves no address at all until there is one that is not loopback. The last node's two GPUs are stand-ins.
const prepare = `set -e
hostname login
ip link set lo up
ip link add one type veth peer name other
ip address add 192.0.2.1/24 dev one
ip link set one up
ip link set other up
dev=$BELAY_TEST_CLUSTER/dev
mkdir "$dev"; mount -t tmpfs -o mode=755 dev "$dev"
mkdir "$dev/pts" "$dev/shm"; mount --rbind /dev/pts "$dev/pts"; mount -t tmpfs shm "$dev/shm"
for name in null zero full random urandom tty; do : >"$dev/$name"; mount --bind "/dev/$name" "$dev/$name"; done
for name in nvidia0 nvidia1 nvidiactl; do : >"$dev/$name"; mount --bind /dev/zero "$dev/$name"; done
cp -P /dev/fd /dev/stdin /dev/stdout /dev/stderr "$dev"; ln -s pts/ptmx "$dev/ptmx"
mount --rbind "$dev" /dev
set +e
# Bash stays, as the first process, to collect the daemons' orphans.
setpriv --ambient-caps=-all --inh-caps=-all "$@"; exit $?`;

function configuration(folder) {
  const { username } = userInfo();
  return `ClusterName=test
SlurmctldHost=login(127.0.0.1)
SlurmUser=${username}
SlurmdUser=${username}
AuthInfo=socket=${folder}/munge.socket
StateSaveLocation=${folder}/state
SlurmdSpoolDir=${folder}/%n
SlurmctldPidFile=${folder}/controller.pid
SlurmdPidFile=${folder}/%n.pid
SlurmctldLogFile=${folder}/controller.log
SlurmdLogFile=${folder}/%n.log
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
DefMemPerNode=2000
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
PreemptType=preempt/partition_prio
PreemptMode=CANCEL
MessageTimeout=3
KillWait=5
GresTypes=gpu
${nodes
  .map((name, index) => {
    const gpus = name === nodes.at(-1) ? 'Gres=gpu:2' : '';
    return `NodeName=${name} NodeHostname=login NodeAddr=127.0.0.1 Port=${7001 + index} CPUs=1 RealMemory=2000 ${gpus}`;
  })
  .join('\n')}
PartitionName=usual Nodes=ALL Default=YES MaxTime=60
PartitionName=requeued Nodes=ALL PreemptMode=REQUEUE
PartitionName=urgent Nodes=ALL PriorityTier=2
`;
}

async function inside(folder) {
  writeFileSync(join(folder, 'slurm.conf'), configuration(folder));
  writeFileSync(join(folder, 'gres.conf'), `NodeName=${nodes.at(-1)} Name=gpu File=/dev/nvidia[0-1]\n`);
  writeFileSync(join(folder, 'munge.key'), randomBytes(128), { mode: 0o600 });
  for (const name of ['state', ...nodes]) mkdirSync(join(folder, name));
  const files = ['key', 'pid', 'log', 'seed'].map((kind) => `--${kind}-file=${folder}/munge.${kind}`);
  await execa('munged', ['--force', `--socket=${folder}/munge.socket`, ...files]);
  await execa('slurmctld', { stdio: 'ignore' });
  for (const name of nodes) await execa('slurmd', ['-N', name], { stdio: 'ignore' });
  const idle = async () => (await execa({ reject: false })`sinfo -h -p usual -t idle -o %D%T`).stdout;
  for (let tries = 0; (await idle()) !== `${nodes.length}idle`; tries++) {
    if (tries === 300)
      throw new Error(`Slurm did not start.\n${(await execa({ shell: true })`tail ${folder}/*.log`).stdout}`);
    await delay(200);
  }
  return execa(command[0], command.slice(1), { stdio: 'inherit', preferLocal: true, reject: false });
}

async function outside() {
  const path = [process.env.PATH, '/usr/sbin', '/sbin'].join(delimiter);
  if (['slurmctld', 'slurmd', 'sbatch', 'munged', 'ip'].some((name) => !which.sync(name, { path, nothrow: true })))
    throw new Error('This needs Slurm: sudo apt-get install slurmctld slurmd slurm-client munge iproute2');
  const folder = mkdtempSync(join(tmpdir(), 'belay-slurm-'));
  const asUser = process.getuid?.() === 0 ? [] : ['--user', '--map-current-user', '--keep-caps'];
  const namespaces = [...asUser, '--net', '--uts', '--ipc', '--mount', '--pid', '--mount-proc', '--kill-child'];
  const self = [process.execPath, fileURLToPath(import.meta.url), ...command];
  const usual = Object.entries(process.env).filter(([name]) => !/^(SLURM|SBATCH|SQUEUE|SCANCEL|SINFO)_/.test(name));
  const env = {
    ...Object.fromEntries(usual),
    PATH: path,
    BELAY_TEST_CLUSTER: folder,
    SLURM_CONF: join(folder, 'slurm.conf'),
  };
  const options = { stdio: 'inherit', reject: false, env, extendEnv: false };
  const result = await execa('unshare', [...namespaces, 'bash', '-c', prepare, 'bash', ...self], options);
  rmSync(folder, { recursive: true, force: true });
  return result;
}

const { BELAY_TEST_CLUSTER, SLURM_CONF } = process.env;
const isInside = BELAY_TEST_CLUSTER && SLURM_CONF === join(BELAY_TEST_CLUSTER, 'slurm.conf');
process.exitCode = (await (isInside ? inside(BELAY_TEST_CLUSTER) : outside())).exitCode ?? 1;

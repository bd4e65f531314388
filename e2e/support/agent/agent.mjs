// A small ACP agent that plays a script, for speed and for faults that a real agent cannot be made to have.
// The script maps "<step> <task> <attempt>", "<step> <task>" or "<step>" to what that turn does.
import { execSync, spawn, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { createInterface } from 'node:readline';

const send = (message) => process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
const answers = new Map();
let sessions = 0;

/** A turn's `first` is played in its place once, and its `when` whenever that shell test passes. */
function chosen(turn) {
  const played = `${process.env.HOME}/played-${createHash('sha1').update(JSON.stringify(turn)).digest('hex')}`;
  if (turn.first && !existsSync(played)) {
    writeFileSync(played, '');
    return turn.first;
  }
  return turn.when && spawnSync('bash', ['-c', turn.when.test]).status === 0 ? turn.when : turn;
}

async function play({ sessionId, prompt }) {
  const [, step, task, attempt] = /^Step: (\w+) \| Task: (.+?) \| Attempt: (\d+)/m.exec(prompt[0].text);
  const script = JSON.parse(readFileSync(process.argv[2], 'utf8'));
  const turn = chosen(script[`${step} ${task} ${attempt}`] ?? script[`${step} ${task}`] ?? script[step] ?? {});
  const update = (body) => send({ method: 'session/update', params: { sessionId, update: body } });
  const say = (text) => update({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } });

  for (const [path, content] of Object.entries(turn.write ?? {})) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
  }
  if (turn.sh) say(execSync(`exec 2>&1; ${turn.sh}; true`, { shell: '/bin/bash', encoding: 'utf8' }));
  if (turn.background) spawn('bash', ['-c', turn.background], { stdio: 'ignore', detached: true }).unref();
  for (const toolCall of turn.ask ?? []) {
    const options = ['allow_once', 'reject_once'].map((kind) => ({ kind, optionId: kind, name: kind }));
    send({
      id: 'ask',
      method: 'session/request_permission',
      params: { sessionId: turn.asker ?? sessionId, options, toolCall: { toolCallId: 'call', ...toolCall } },
    });
    const { outcome } = await new Promise((resolve) => answers.set('ask', resolve));
    say(`${toolCall.title}: ${outcome.optionId}\n`);
  }
  while (turn.wait && !existsSync(turn.wait)) await new Promise((resolve) => setTimeout(resolve, 20));
  for (const body of turn.updates ?? []) update(body);
  if (turn.floodMB) await flood(say, turn.floodMB);
  if (turn.usd)
    update({ sessionUpdate: 'usage_update', used: 1, size: 1, cost: { amount: turn.usd, currency: 'USD' } });
  for (const text of [turn.say ?? []].flat()) say(text);
  if (turn.reply) say(`\n\`\`\`json\n${JSON.stringify(turn.reply)}\n\`\`\``);
  if (turn.garbage) process.stdout.write('Segmentation fault\n<html>\n'.repeat(turn.garbage));
  if (turn.crash) throw new Error('The scripted agent crashed');
  if (turn.hang) await new Promise(() => {});
  return turn.error ? { error: turn.error } : { result: { stopReason: 'end_turn' } };
}

async function flood(say, megabytes) {
  const lines = 'All work and no play makes a long transcript, sixty-four bytes.\n'.repeat(1024);
  if (!say('x'.repeat(10 * 1024 ** 2))) await once(process.stdout, 'drain');
  for (let sent = 0; sent < (megabytes - 10) * 16; sent++) if (!say(lines)) await once(process.stdout, 'drain');
}

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params, result } = JSON.parse(line);
  if (method === 'initialize') send({ id, result: { protocolVersion: 1, agentCapabilities: {} } });
  else if (method === 'session/new') send({ id, result: { sessionId: `session-${++sessions}` } });
  else if (method === 'session/prompt') void play(params).then((answer) => send({ id, ...answer }));
  else if (!method) answers.get(id)?.(result);
}

// Preloaded into a runner, this kills it at the first point that is not yet listed in a file, and adds it there.
// A point is a write to the ledger, or a step: git on the host, or anything in a sandbox. With no seed, it only lists
// the points that it passes.
import { ChildProcess } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';

const { list, seed, thorough, hasSteps, position: start } = JSON.parse(process.env.KILL_POINTS);
const { appendFileSync, renameSync } = fs;
const lines = fs.readFileSync(list, 'utf8').split('\n').filter(Boolean);
const visited = new Set(lines.map((line) => JSON.parse(line).name));
const pick = (choices, about) => createHash('sha256').update(`${seed} ${about}`).digest().readUInt32BE() % choices;

/** How many rows have moved the campaign on. A resume, and an action that begins again, do not. */
let position = start;
/** Every resume takes the same first steps. They are tried once, and again where the campaign's own follow them. */
const place = (again) => (thorough || again ? ` at ${start}` : '');
let stretch = `a start${place(false)}`;
let stepsInStretch = [];
let dying = false;

function isNew(kind, detail = '') {
  const name = `${kind}${detail}, in the stretch from ${stretch}`;
  if (dying || visited.has(name)) return false;
  appendFileSync(list, `${JSON.stringify({ kind, position, stretch, name })}\n`);
  dying = seed !== undefined;
  return dying;
}

const die = () => process.kill(process.pid, 'SIGKILL');

fs.appendFileSync = (file, data, ...rest) => {
  const type = /^{"v":\d+,"seq":\d+,"at":"[^"]+","type":"(\w+)"/.exec(data)?.[1];
  if (!type) return appendFileSync(file, data, ...rest);
  if (type !== 'resumed' && !type.endsWith('_started')) position++;
  stretch = type === 'resumed' ? `resumed${place(false)}` : `${type} at ${position}`;
  const torn = seed && (thorough || pick(6, stretch) === 0) && isNew('torn row');
  appendFileSync(file, torn ? data.subarray(0, pick(data.length, stretch)) : data, ...rest);
  if (torn || isNew(`row ${type}`)) die();
  if (type === 'resumed') stretch = `resumed${place(hasSteps)}`;
  stepsInStretch = [];
};

// The opening rows appear together, by a rename.
fs.renameSync = (from, to) => {
  renameSync(from, to);
  if (!to.endsWith('ledger.jsonl')) return;
  position = fs.readFileSync(to, 'utf8').trim().split('\n').length;
  if (isNew('row started')) die();
};
syncBuiltinESMExports();

const sandboxed = (script) => `sandboxed ${script.match(/\bgit [a-z-]+/g)?.at(-1) ?? script.trim().split(/\s/)[0]}`;

/** `onEnd` registers a listener for the step's end, if it has one. */
function pass(step, onEnd) {
  stepsInStretch.push(step);
  const number = stepsInStretch.filter((it) => it === step).length;
  if (!isNew(step, ` number ${number}`)) return;
  const about = `${step} ${number} ${stretch}`;
  // Just as the step ends, or some way into it.
  if (onEnd && pick(2, about) === 0) return onEnd(die);
  setImmediate(() => {
    // The runner is held meanwhile, so that it gets no further.
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, pick(40, `${about} ms`));
    die();
  });
}

/** Git on the work tree runs in one lasting shell, so there each request is a step. */
function followRequests({ stdin, stdout }) {
  const write = stdin.write.bind(stdin);
  stdin.write = (request) => {
    pass(sandboxed(request.split('\0')[1]), (listener) => stdout.prependOnceListener('data', listener));
    return write(request);
  };
}

const spawn = Reflect.get(ChildProcess.prototype, 'spawn');
ChildProcess.prototype.spawn = function (options) {
  const result = spawn.call(this, options);
  const { args, envPairs } = options;
  const script = envPairs.find((pair) => pair.startsWith('BELAY_SCRIPT='))?.replace(/^\w+=\s*/, '');
  const onExit = (listener) => this.prependOnceListener('exit', listener);
  if (args[0] === 'git') pass(`git ${args.slice(1).find((arg) => !/^-|=/.test(arg))}`, onExit);
  else if (script?.startsWith('mark=')) followRequests(this);
  // The agent's process outlasts its turn.
  else if (script) pass(sandboxed(script), !script.startsWith('exec') && onExit);
  return result;
};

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

function stepOf({ args, envPairs }) {
  if (args[0] === 'git') return `git ${args.slice(1).find((arg) => !/^-|=/.test(arg))}`;
  const script = envPairs.find((pair) => pair.startsWith('BELAY_SCRIPT='))?.replace(/^\w+=\s*/, '');
  return script && `sandboxed ${script.match(/\bgit [a-z-]+/g)?.at(-1) ?? script.split(/\s/)[0]}`;
}

const spawn = Reflect.get(ChildProcess.prototype, 'spawn');
ChildProcess.prototype.spawn = function (options) {
  const result = spawn.call(this, options);
  const step = stepOf(options);
  if (!step) return result;
  stepsInStretch.push(step);
  const number = stepsInStretch.filter((it) => it === step).length;
  if (!isNew(step, ` number ${number}`)) return result;
  const about = `${step} ${number} ${stretch}`;
  // Just as the step ends, or some way into it. The agent's process outlasts its turn, so it has no such end.
  if (pick(2, about) === 0 && step !== 'sandboxed exec') this.prependOnceListener('exit', die);
  else {
    setImmediate(() => {
      // The runner is held meanwhile, so that it gets no further.
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, pick(40, `${about} ms`));
      die();
    });
  }
  return result;
};

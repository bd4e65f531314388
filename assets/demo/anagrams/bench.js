import { groupAnagrams } from './src/anagrams.js';

const wordCount = 600;
const wordLength = process.argv.includes('--long-words') ? 9 : 6;

let seed = Number(process.env.BELAY_SEED ?? 1);
const randomLetter = () => String.fromCharCode(97 + (((seed = (seed * 1664525 + 1013904223) >>> 0) >>> 8) % 26));
const words = Array.from({ length: wordCount }, () => Array.from({ length: wordLength }, randomLetter).join(''));

// Processor time, which other programs on the machine disturb far less than the clock's.
function spentMs() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

const began = spentMs();
let runs = 0;
do {
  if (groupAnagrams(words).flat().length !== wordCount) throw new Error('Words were lost.');
  runs++;
} while (spentMs() - began < 60);
console.log(`ms: ${((spentMs() - began) / runs).toFixed(3)}`);

// Usage: npm run bench:job [-- --size 350MB --rounds 5 --shape narrow --spark spark3]
// Refines one generated hour in four ways, each in a new JVM, and compares their files and task CPU time.
import { mkdtempSync, rmSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { formatSize, parseSize } from '../lib/profile/units.js';
import { paragraph, table } from '../lib/review/blocks.js';
import { toText } from '../lib/review/text.js';
import { median } from '../lib/tune/stats.js';
import { measure, prepare, useSpark, withBareScript } from './contest.mjs';

const defaults = { size: '350MB', rounds: '5', shape: 'narrow', spark: 'spark3' };
const { values: options } = parseArgs({
  options: Object.fromEntries(Object.entries(defaults).map(([name, it]) => [name, { type: 'string', default: it }])),
});

useSpark(options.spark);
const folder = mkdtempSync(join(tmpdir(), 'refine-bench-'));
const { hour, fixed, adaptive } = prepare(folder, { bytes: parseSize(options.size), shape: options.shape });
const plans = {
  'fixed large tier': fixed,
  'AQE merely on': { ...fixed, sparkConf: { ...fixed.sparkConf, 'spark.sql.adaptive.enabled': 'true' } },
  'adaptive tier': adaptive,
  'bare script': withBareScript(adaptive, folder),
};

const runs = Object.fromEntries(Object.keys(plans).map((name) => [name, []]));
for (let round = 1; round <= Number(options.rounds); round++) {
  // Every other round runs backwards, so that a drift in the machine's speed favours none of them.
  for (const name of round % 2 ? Object.keys(plans) : Object.keys(plans).reverse()) {
    const run = await measure(plans[name], folder, hour.distinct);
    console.error(`round ${round}, ${name}: ${run.files} files, ${run.cpuSeconds.toFixed(1)} s`);
    runs[name].push(run);
  }
}
rmSync(folder, { recursive: true });

const rows = Object.entries(runs).map(([name, rounds]) => {
  const of = (key) => median(rounds, (run) => run[key]);
  const sizes = ['fileBytes', 'shuffleBytes', 'spilledBytes', 'heap'].map((key) => formatSize(of(key)));
  return [name, `${of('files')}`, ...sizes, `${of('cpuSeconds').toFixed(1)} s`];
});
const ours = runs['adaptive tier'];
const ratios = (name) => ours.map((run, round) => run.cpuSeconds / runs[name][round].cpuSeconds);
const goals = [
  ['files', ours.map((run) => run.files), 15],
  ["task CPU over the fixed tier's", ratios('fixed large tier'), 0.9],
  ["task CPU over the bare script's", ratios('bare script'), 1.1],
];
const round = (value) => `${Number(value.toFixed(2))}`;
const verdicts = goals.map(([name, values, most]) => {
  const middle = median(values, Number);
  return [name, round(middle), values.map(round).join(' '), `${most}`, middle <= most ? 'met' : 'MISSED'];
});
const blocks = [
  paragraph(`${formatSize(hour.bytes)}, ${hour.rows} ${options.shape} events; ${cpus().length} x ${cpus()[0].model}`),
  table(['Run', '>Files', '>Mean file', '>Shuffle', '>Spill', '>Heap', '>Task CPU'], rows),
  table(['Adaptive tier', '>Median', 'Rounds', '>At most', 'Goal'], verdicts),
];
process.stdout.write(toText(blocks, 120));
process.exitCode = verdicts.some((row) => row.at(-1) === 'MISSED') ? 1 : 0;

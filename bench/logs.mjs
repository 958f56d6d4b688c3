// Measures `tune` on a large event log: its peak memory, and the plain log that it reads in a second of CPU time.
// Usage: node bench/logs.mjs [MEGABYTES]
import { spawnSync } from 'node:child_process';
import {
  closeSync,
  mkdirSync,
  mkdtempSync,
  openSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
  writeSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { gunzipSync } from 'node:zlib';

const MB = 1024 * 1024;
const LIMITS = { memory: 300 * MB, plainPerSecond: 100 * MB };
const TASKS_PER_STAGE = 2000;
const inRepository = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));

/** Grows a real log by repeating its last job, with new identifiers and many tasks. Returns the number of tasks. */
function writeLog(path, bytes) {
  const lines = gunzipSync(readFileSync(inRepository('test/tune/fixtures/straggler-3.5.gz')))
    .toString()
    .trimEnd()
    .split('\n');
  const [job, start, end, jobEnd] = ['JobStart', 'TaskStart', 'TaskEnd', 'JobEnd'].map((name) =>
    lines.findLast((line) => line.startsWith(`{"Event":"SparkListener${name}"`)),
  );
  const set = (line, keys, value) => line.replace(new RegExp(`"(${keys})":\\d+`, 'g'), `"$1":${value}`);
  const file = openSync(path, 'w');
  let size = writeSync(file, `${lines.slice(0, -1).join('\n')}\n`);
  let tasks = 0;
  for (let id = 1000; size < bytes; id++, tasks += TASKS_PER_STAGE) {
    const events = [set(job, 'Number of Partitions', TASKS_PER_STAGE)];
    for (let index = 0; index < TASKS_PER_STAGE; index++) {
      events.push(set(`${start}\n${end}`, 'Index|Partition ID', index));
    }
    size += writeSync(file, set(`${events.join('\n')}\n${jobEnd}\n`, 'Job ID|Stage ID|RDD ID', id));
  }
  writeSync(file, `${lines.at(-1)}\n`);
  closeSync(file);
  return tasks;
}

function measure(folder, log) {
  const args = ['-r', './usage.cjs', inRepository('lib/cli/main.js'), 'tune', log, '--stream=bench', '--format=json'];
  const { status, stdout, stderr } = spawnSync(process.execPath, args, { cwd: folder, encoding: 'utf8' });
  if (status !== 0) throw new Error(stderr);
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(readFileSync(join(folder, 'usage.json'), 'utf8'));
  if (JSON.parse(stdout).streams[0].runs.at(-1).widestStageTasks !== TASKS_PER_STAGE) throw new Error('misread');
  return { seconds: (userCPUTime + systemCPUTime) / 1e6, memory: maxRSS * 1024 };
}

const folder = mkdtempSync(join(tmpdir(), 'bench-logs-'));
try {
  mkdirSync(join(folder, 'profiles/streams'), { recursive: true });
  const hour = '{yyyy}/{MM}/{dd}/{HH}';
  const stream = { name: 'bench', input: { path: `s3a://raw/${hour}` }, output: { path: `s3a://refined/${hour}` } };
  writeFileSync(join(folder, 'profiles/platform.yaml'), 'sparkVersion: 3.5.5\ntargets: { kubernetes: {} }\n');
  writeFileSync(join(folder, 'profiles/streams/bench.json'), JSON.stringify(stream));
  writeFileSync(
    join(folder, 'usage.cjs'),
    "process.on('exit', () => require('fs').writeFileSync('usage.json', JSON.stringify(process.resourceUsage())));",
  );
  const tasks = writeLog(join(folder, 'log'), Number(process.argv[2] ?? 1024) * MB);
  const { size } = statSync(join(folder, 'log'));
  console.log(`A log of ${Math.round(size / MB)} MB with ${tasks} tasks; the median of three runs\n`);
  console.log('| Codec | CPU seconds | Plain MB per CPU second | Peak memory |\n| --- | --- | --- | --- |');

  for (const [codec, log] of Object.entries({ plain: 'log', gzip: 'log.gz', zstd: 'log.zst' })) {
    if (codec !== 'plain' && spawnSync(codec, ['-1', '-k', '-q', 'log'], { cwd: folder }).status !== 0) {
      console.log(`| ${codec} | not measured: no ${codec} command | | |`);
      continue;
    }
    const runs = [1, 2, 3].map(() => measure(folder, log));
    const { seconds } = runs.sort((a, b) => a.seconds - b.seconds)[1];
    const memory = Math.max(...runs.map((run) => run.memory));
    console.log(
      `| ${codec} | ${seconds.toFixed(1)} | ${Math.round(size / MB / seconds)} | ${Math.round(memory / MB)} MB |`,
    );
    if (memory > LIMITS.memory || (codec === 'plain' && size / seconds < LIMITS.plainPerSecond)) process.exitCode = 1;
  }
  if (process.exitCode) console.error('Missed: under 300 MB of memory, and 100 MB of plain log a second or more.');
} finally {
  rmSync(folder, { recursive: true, force: true });
}

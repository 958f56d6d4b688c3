import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Fleet } from '../support/fleets';
import { dataUnder, HOUR, lastClosedHour, readHour, REFINED_HOUR, writeHour } from '../support/hours';
import { PROBE_FILE, PROBE_REPORT, probeStream, reportIn } from '../support/probe';
import { run, scratch, tool, waitFor } from '../support/processes';
import { Yarn } from './cluster';

jest.setTimeout(300_000);

const yarn = new Yarn();
const recentHour = lastClosedHour();
let fleet: Fleet;

async function refined(stream: string, hour: string) {
  const copy = scratch('copy');
  await yarn.dfs('-get', '/data/refined', copy);
  return readHour(copy, stream, hour);
}

/** The least that passes for a packed environment: a `bin/python` that leaves a mark. */
async function packPython() {
  const folder = scratch('python');
  const script = `#!/bin/sh\nPACKED_PYTHON=yes exec '${tool('spark3', 'bin/python')}' "$@"\n`;
  mkdirSync(join(folder, 'bin'));
  writeFileSync(join(folder, 'bin/python'), script, { mode: 0o755 });
  await run('tar', ['czf', 'python.tar.gz', 'bin'], { cwd: folder });
  return join(folder, 'python.tar.gz');
}

beforeAll(async () => {
  fleet = await Fleet.of({ targets: { skein: { queue: 'refine' } }, defaults: dataUnder('hdfs:///data') }, [
    { name: 'small', tier: 'small', skein: { acls: { viewUsers: ['*'] } } },
    { name: 'adaptive', executors: { max: 2 } },
    { name: 'broken', tier: 'small', retries: 1 },
    {
      name: 'stuck',
      tier: 'small',
      deduplicate: null,
      job: { kind: 'custom', main: 'stuck.py' },
      skein: { files: { 'stuck.py': join(__dirname, 'stuck.py') } },
    },
    { ...probeStream('hdfs:///data/probe.py'), executors: { max: 1 }, skein: { pythonEnv: await packPython() } },
  ]);
  const data = scratch('data');
  writeHour(data, 'small', recentHour);
  writeHour(data, 'adaptive', HOUR);
  mkdirSync(join(data, 'raw/broken', HOUR), { recursive: true });
  writeFileSync(join(data, 'raw/broken', HOUR, 'events.json.gz'), 'not gzip');
  await yarn.start();
  await yarn.dfs('-mkdir', '/data');
  await yarn.dfs('-put', join(data, 'raw'), PROBE_FILE, '/data');
});

afterAll(() => yarn.stop());

test("the small tier finds its hour and refines it inside Skein's container", async () => {
  const before = await yarn.applications('SPARK');
  const result = await yarn.submit(fleet.file('skein', 'small'));
  expect(result).toMatchObject({ status: 0, app: { finalStatus: 'SUCCEEDED', queue: 'refine' } });
  expect(await refined('small', recentHour)).toEqual(REFINED_HOUR);
  expect(await yarn.applications('SPARK')).toEqual(before);
});

test('a backfill of the adaptive tier refines its hour on executors', async () => {
  const spec = join(scratch('backfill'), 'backfill.yaml');
  writeFileSync(spec, await fleet.cli('render', 'adaptive', '--hour', HOUR, '--target', 'skein'));
  expect(await yarn.submit(spec)).toMatchObject({ status: 0, app: { finalStatus: 'SUCCEEDED' } });
  expect(await refined('adaptive', HOUR)).toEqual(REFINED_HOUR);

  const spark = (await yarn.applications('SPARK')).find(({ name }) => name.includes('adaptive'));
  expect(spark).toMatchObject({ finalStatus: 'SUCCEEDED', queue: 'refine' });
  expect(yarn.logs(spark.id, 'stderr').join('')).toContain('Executor: Finished task');
});

test('a job that fails is tried again and ends FAILED', async () => {
  const { status, app, log } = await yarn.submit(fleet.file('skein', 'broken'), '--hour', HOUR);
  expect({ status, finalStatus: app.finalStatus }).toEqual({ status: 1, finalStatus: 'FAILED' });
  expect(log).toContain('events.json.gz');
  expect(yarn.logs(app.id, 'application.driver.log')).toHaveLength(2);
});

test("a custom job gets its settings, its Python and the profile's text, on executors too", async () => {
  const { app, log } = await yarn.submit(fleet.file('skein', 'probe'), '--hour', HOUR);
  expect(reportIn(log)).toEqual(PROBE_REPORT);
  expect(log).toContain('Packed Python in tasks: yes');
  expect(app.finalStatus).toBe('SUCCEEDED');
});

test('killing the application ends its driver', async () => {
  const submitted = yarn.submit(fleet.file('skein', 'stuck'));
  const { id } = await waitFor('the application', async () =>
    (await yarn.applications('skein')).find(({ name }) => name === 'stuck'),
  );
  const pid = await waitFor(
    'the driver',
    () => /^PID (\d+)$/m.exec(yarn.logs(id, 'application.driver.log').join(''))?.[1],
  );
  expect(existsSync(`/proc/${pid}`)).toBe(true);
  await yarn.kill(id);
  expect(await submitted).toMatchObject({ status: 1, app: { finalStatus: 'KILLED' } });
  await waitFor('the driver to end', () => !existsSync(`/proc/${pid}`), 20);
});

import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { Cluster } from '../kubernetes/cluster';
import { Node } from '../kubernetes/node';
import { expand } from '../support/expand';
import { describeWithReferenceData, Fleet } from '../support/fleets';
import { dataUnder, HOUR, readHour, REFINED_HOUR, writeHour } from '../support/hours';
import { PROBE_CONF, PROBE_ENV, PROBE_REPORT, probeStream } from '../support/probe';
import { root, run, scratch, tool } from '../support/processes';

jest.setTimeout(300_000);

const DAGS = join(root, 'examples/airflow');
const START = `${HOUR}:00:00+00:00`;
const END = '2024-02-09T09:00:00+00:00';
const cluster = new Cluster();
const data = scratch('data');
const platform = {
  targets: { kubernetes: { namespace: 'lake' }, airflow: {} },
  defaults: { targets: ['airflow'], ...dataUnder(`file://${data}`) },
};

const airflowEnv = (fleet: Fleet) => ({
  ...cluster.env,
  REFINE_TEMPLATES: join(fleet.dist, 'airflow'),
  // Airflow starts four times here, and is slow to start without a bytecode cache.
  PYTHONDONTWRITEBYTECODE: '',
  AIRFLOW_HOME: join(cluster.folder, 'airflow'),
  AIRFLOW_CONN_KUBERNETES_DEFAULT: 'kubernetes://',
  AIRFLOW__CORE__DAGS_FOLDER: DAGS,
  AIRFLOW__CORE__LOAD_EXAMPLES: 'false',
});

/** What the example DAG's tasks would create, by task. */
async function render(fleet: Fleet, start: string, end: string): Promise<Record<string, any>> {
  const result = join(scratch('rendered'), 'objects.json');
  const args = [join(__dirname, 'render_tasks.py'), join(DAGS, 'refine.py'), start, end, result];
  await run(tool('airflow', 'bin/python'), args, { env: airflowEnv(fleet) });
  return JSON.parse(readFileSync(result, 'utf8'));
}

async function accountWithExampleRole() {
  const create = (...args: string[]) => cluster.kubectl(['create', ...args, '--namespace=lake']);
  await create('--filename', join(DAGS, 'role.yaml'));
  await create('serviceaccount', 'airflow');
  await create('rolebinding', 'airflow', '--role=refine-airflow', '--serviceaccount=lake:airflow');
  return cluster.kubeconfig('airflow', (await create('token', 'airflow')).trim());
}

describeWithReferenceData('Airflow with the operator', () => {
  beforeAll(async () => {
    await cluster.start();
    await cluster.startWebhook();
  });

  afterAll(() => cluster.stop());

  test('the example DAG has a task for each template of the example fleet, and the operator takes them all', async () => {
    const fleet = await Fleet.example();
    const objects = await render(fleet, START, END);
    expect(Object.keys(objects)).toEqual(fleet.files('airflow').map((path) => basename(path, '.yaml')));
    expect(await cluster.validate(Object.values(objects))).toMatchObject({ status: 0, stderr: '' });
  });

  test("a profile's text passes through Jinja unchanged, and a run without an interval takes the hour before", async () => {
    const long = 'taxi.driver-positions.with-a-name-that-is-longer-than-kubernetes-allows';
    const fleet = await Fleet.of(platform, [probeStream('local:///probe.py'), { name: long, schedule: 'hourly' }]);
    const { probe, ...others } = await render(fleet, END, END);

    expect(probe.spec.arguments.map((arg: string) => expand(arg))).toEqual(PROBE_REPORT.args);
    expect(probe.spec.sparkConf).toMatchObject(PROBE_CONF);
    const env: any[] = probe.spec.driver.template.spec.containers[0].env;
    expect(Object.fromEntries(env.map(({ name, value }) => [name, expand(value)]))).toMatchObject(PROBE_ENV);

    const [[task, other]] = Object.entries(others) as [[string, any]];
    expect(other).toMatchObject({ kind: 'SparkApplication', metadata: { namespace: 'lake' } });
    expect(other.spec.arguments).toContain(`--hour=${HOUR}`);
    // The provider cuts a name that leaves no room for its suffix, and cannot clean up one with "-driver" in it.
    expect(other.metadata.name.slice(0, -9)).toBe(task.replace('-driver', 'driver'));
    expect(other.metadata.name).not.toContain('-driver');
    expect(await cluster.validate([probe, other])).toMatchObject({ status: 0, stderr: '' });
  });

  test("a run of the example DAG refines its interval's hour through the operator, and cleans up", async () => {
    const fleet = await Fleet.of(platform, [{ name: 'views', tier: 'small' }]);
    writeHour(data, 'views', HOUR);
    await cluster.kubectl(['apply', '--filename', join(fleet.dist, 'kubernetes')]);
    const env = { ...airflowEnv(fleet), KUBECONFIG: await accountWithExampleRole() };
    const airflow = (...args: string[]) => run(tool('airflow', 'bin/airflow'), args, { env });
    cluster.startOperator({ submit: true });
    await airflow('db', 'migrate');

    // A manual run gets the last interval that has ended by its date.
    const [pod] = await Promise.all([
      new Node(cluster, 'lake').runApplication(),
      airflow('dags', 'test', 'refine', END),
    ]);
    expect(pod).toMatchObject({ status: 0 });
    expect(await readHour(data, 'views', HOUR)).toEqual(REFINED_HOUR);
    expect((await cluster.get('sparkapplications', '--all-namespaces')).items).toEqual([]);
  });
});

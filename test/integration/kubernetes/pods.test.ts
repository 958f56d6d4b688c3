import { describeWithReferenceData, Fleet } from '../support/fleets';
import { dataUnder, HOUR, lastClosedHour, readHour, REFINED_HOUR, writeHour } from '../support/hours';
import { PROBE_ENV, PROBE_FILE, PROBE_REPORT, probeStream, reportIn } from '../support/probe';
import { scratch, waitFor } from '../support/processes';
import { Cluster } from './cluster';
import { Node } from './node';

jest.setTimeout(300_000);

const namespace = 'refine';
const cluster = new Cluster();
const node = new Node(cluster, namespace);
const data = scratch('data');
let fleet: Fleet;

const get = (...args: string[]) => cluster.get(...args, '--namespace', namespace);
const resourcesOf = (pod: any) => pod.spec.containers[0].resources;

async function backfill(stream: string) {
  const input = await fleet.cli('render', stream, '--hour', HOUR, '--target', 'kubernetes');
  await cluster.kubectl(['create', '--validate=strict', '--filename=-'], { input });
  return node.runApplication();
}

async function finalState(driver: any) {
  const name = driver.metadata.labels['sparkoperator.k8s.io/app-name'];
  const state = async () => (await get('sparkapplication', name)).status.applicationState.state;
  return waitFor(`${name} to end`, async () => /^(COMPLETED|FAILED)$/.exec(await state())?.[0]);
}

describeWithReferenceData('the operator without its webhook', () => {
  beforeAll(async () => {
    const platform = {
      targets: { kubernetes: { namespace, capacity: { cores: 16, memory: '32Gi' } }, airflow: {} },
      defaults: dataUnder(`file://${data}`),
    };
    fleet = await Fleet.of(platform, [
      // Yearly, so that only the test starts a run.
      { name: 'small', tier: 'small', schedule: '0 0 1 1 *' },
      {
        name: 'adaptive',
        driver: { memory: '1.5g', memoryOverhead: '600m' },
        executors: { max: 1, cores: 2, memory: '3GiB' },
        kubernetes: {
          annotations: { note: 'on' },
          nodeSelector: { pool: 'batch' },
          tolerations: [{ key: 'batch', operator: 'Exists' }],
          secretEnv: { TOKEN: { name: 'store', key: 'token' } },
          secretMounts: { store: '/etc/store' },
        },
        env: PROBE_ENV,
        timeout: '30m',
      },
      { ...probeStream(`local://${PROBE_FILE}`), tier: 'small', targets: ['airflow'] },
    ]);
    await cluster.start();
    await cluster.kubectl(['apply', '--filename', fleet.file('kubernetes', '00-platform')]);
    await cluster.kubectl([
      'create',
      'secret',
      'generic',
      'store',
      '--from-literal=token=abc',
      '--namespace',
      namespace,
    ]);
    cluster.startOperator({ submit: true });
  });

  afterAll(() => cluster.stop());

  test.each([
    ['create pods', 'yes'],
    ['deletecollection configmaps', 'yes'],
    ['get secrets', 'no'],
    ['list secrets', 'no'],
    ['create pods --subresource=exec', 'no'],
    ['create sparkapplications', 'no'],
    ['create rolebindings', 'no'],
    ['list pods --namespace=default', 'no'],
  ])('the service account may %s: %s', async (action, answer) => {
    const account = [`--as=system:serviceaccount:${namespace}:refine-spark`, `--namespace=${namespace}`];
    expect((await cluster.tryKubectl(['auth', 'can-i', ...account, ...action.split(' ')])).stdout.trim()).toBe(answer);
  });

  test('the namespace refuses a pod without our security settings', async () => {
    const overrides = JSON.stringify({ spec: { serviceAccountName: 'refine-spark' } });
    const pod = ['run', 'plain', '--image=spark', '--namespace', namespace, '--overrides', overrides];
    expect((await cluster.tryKubectl(pod)).stderr).toContain('violates PodSecurity "restricted');
  });

  test('a scheduled run of the small tier is one pod that finds its hour and refines it', async () => {
    const hour = lastClosedHour();
    writeHour(data, 'small', hour);
    await cluster.kubectl(['apply', '--filename', fleet.file('kubernetes', 'small')]);
    await cluster.fire({ name: 'small', namespace });

    const result = await node.runApplication();
    expect(result).toMatchObject({ status: 0, executors: [] });
    expect(resourcesOf(result.driver)).toEqual({
      requests: { cpu: '1', memory: '2560Mi' },
      limits: { memory: '2560Mi' },
    });
    expect(await readHour(data, 'small', hour)).toEqual(REFINED_HOUR);
    expect(await finalState(result.driver)).toBe('COMPLETED');
  });

  describe('a backfill of the adaptive tier', () => {
    let result: Awaited<ReturnType<typeof backfill>>;

    beforeAll(async () => {
      writeHour(data, 'adaptive', HOUR);
      result = await backfill('adaptive');
    });

    test('refines its hour on an executor, with no request refused', async () => {
      expect(result).toMatchObject({ status: 0, log: expect.not.stringContaining('Forbidden') });
      expect(await readHour(data, 'adaptive', HOUR)).toEqual(REFINED_HOUR);
      expect(await finalState(result.driver)).toBe('COMPLETED');
    });

    test('has pods the size of heap plus overhead', () => {
      expect([result.driver, ...result.executors].map(resourcesOf)).toEqual([
        { requests: { cpu: '1', memory: '2136Mi' }, limits: { memory: '2136Mi' } },
        { requests: { cpu: '2', memory: '3456Mi' }, limits: { memory: '3456Mi' } },
      ]);
    });

    test("has the profile's settings on both pods", () => {
      for (const { metadata, spec } of [result.driver, result.executors[0]]) {
        expect(metadata.annotations).toMatchObject({ note: 'on' });
        expect(spec.nodeSelector).toEqual({ pool: 'batch' });
        expect(spec.tolerations).toContainEqual({ key: 'batch', operator: 'Exists' });
        const [{ env, volumeMounts }] = spec.containers;
        expect(env).toContainEqual({ name: 'TOKEN', valueFrom: { secretKeyRef: { name: 'store', key: 'token' } } });
        expect(volumeMounts).toContainEqual(expect.objectContaining({ mountPath: '/etc/store' }));
      }
      expect(result.driver.spec.activeDeadlineSeconds).toBe(1800);
    });

    test('is counted by the quota, which refuses a pod beyond it', async () => {
      const pod = { ...result.driver, metadata: { name: 'greedy', namespace } };
      pod.spec = {
        ...pod.spec,
        containers: [{ ...pod.spec.containers[0], resources: { limits: { cpu: 17, memory: '1Gi' } } }],
      };
      const { stderr } = await cluster.tryKubectl(['create', '--filename=-'], { input: JSON.stringify(pod) });
      expect(stderr).toContain('exceeded quota');
    });
  });

  test("a custom job gets its settings and the profile's text unchanged", async () => {
    expect(reportIn((await backfill('probe')).log)).toEqual(PROBE_REPORT);
  });
});

import { ApiObject } from 'cdk8s';
import { ApiResource, ConfigMap, Namespace, Role, RoleBinding, ServiceAccount } from 'cdk8s-plus-27';
import { Construct } from 'constructs';
import { jobSource } from '../files/job-source';
import type { Platform } from '../plan/types';
import { toMiB } from '../profile/units';
import { JOB_CONFIG_MAP } from '../targets/pod';

/** What a driver does with its executors and their belongings. On shutdown it deletes them by label. */
const DRIVER_RULE = {
  resources: [ApiResource.PODS, ApiResource.CONFIG_MAPS, ApiResource.SERVICES, ApiResource.PERSISTENT_VOLUME_CLAIMS],
  verbs: ['get', 'list', 'watch', 'create', 'update', 'patch', 'delete', 'deletecollection'],
};

/** What a fleet's applications need around them, in the order in which it must be applied. */
export class RefineNamespace extends Construct {
  constructor(scope: Construct, id: string, props: NonNullable<Platform['kubernetes']>) {
    super(scope, id);
    const { namespace, serviceAccount, capacity } = props;
    const metadata = { name: serviceAccount.name, namespace };

    if (props.createNamespace) {
      new Namespace(this, 'namespace', {
        metadata: { name: namespace, labels: { 'pod-security.kubernetes.io/enforce': 'restricted' } },
      });
    }
    const account = new ServiceAccount(this, 'account', {
      metadata: { ...metadata, annotations: { ...serviceAccount.annotations } },
      automountToken: true,
    });
    const role = new Role(this, 'role', { metadata, rules: [DRIVER_RULE] });
    new RoleBinding(this, 'binding', { metadata, role }).addSubjects(account);

    if (capacity?.cores ?? capacity?.memory) {
      const memory = capacity.memory && `${toMiB(capacity.memory)}Mi`;
      // No limits.cpu: that would refuse Spark's pods, which have none.
      const hard = { 'requests.cpu': capacity.cores?.toString(), 'requests.memory': memory, 'limits.memory': memory };
      new ApiObject(this, 'quota', {
        apiVersion: 'v1',
        kind: 'ResourceQuota',
        metadata: { name: 'refine', namespace },
        spec: { hard },
      });
    }
    new ConfigMap(this, 'job', { metadata: { name: JOB_CONFIG_MAP, namespace }, data: { ...jobSource() } });
  }
}

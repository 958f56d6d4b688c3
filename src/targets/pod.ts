import type { StreamPlan } from '../plan/types';

export const JOB_CONFIG_MAP = 'refine-job';
export const JOB_MOUNT = '/opt/refine';

/** Pod Security "restricted". 185 is the user of the Spark images. */
const SECURITY_CONTEXT = {
  allowPrivilegeEscalation: false,
  capabilities: { drop: ['ALL'] },
  runAsGroup: 185,
  runAsNonRoot: true,
  runAsUser: 185,
  seccompProfile: { type: 'RuntimeDefault' },
};

export interface PodTemplate {
  readonly spec: {
    readonly activeDeadlineSeconds?: number;
    readonly automountServiceAccountToken?: boolean;
    readonly containers: readonly {
      readonly name: string;
      readonly env?: readonly { readonly name: string; readonly value?: string; readonly valueFrom?: object }[];
      readonly securityContext: typeof SECURITY_CONTEXT;
      readonly volumeMounts?: readonly {
        readonly name: string;
        readonly mountPath: string;
        readonly readOnly: boolean;
      }[];
    }[];
    readonly nodeSelector?: Readonly<Record<string, string>>;
    readonly priorityClassName?: string;
    readonly tolerations?: readonly object[];
    readonly volumes?: readonly { readonly name: string; readonly configMap?: object; readonly secret?: object }[];
  };
}

/** The operator's own fields for these settings need its webhook, and vanish in silence without it. A template does not. */
export function podTemplate({ settings, program }: StreamPlan, role: 'driver' | 'executor'): PodTemplate {
  const { secretEnv = {}, secretMounts = {}, nodeSelector, priorityClassName, tolerations } = settings.kubernetes ?? {};
  const env = [
    ...Object.entries(settings.env ?? {}).map(([name, value]) => ({ name, value: escapeVariables(value) })),
    ...Object.entries(secretEnv).map(([name, secretKeyRef]) => ({ name, valueFrom: { secretKeyRef } })),
  ];
  const mounts = [
    ...(role === 'driver' && !program.main
      ? [{ name: 'job', mountPath: JOB_MOUNT, configMap: { name: JOB_CONFIG_MAP } }]
      : []),
    ...Object.entries(secretMounts).map(([secretName, mountPath], index) => ({
      name: `secret-${index}`,
      mountPath,
      secret: { secretName },
    })),
  ];
  const volumeMounts = mounts.map(({ name, mountPath }) => ({ name, mountPath, readOnly: true }));
  return {
    spec: {
      // Only the driver talks to the API server, and its end is the run's.
      ...(role === 'driver' ? { activeDeadlineSeconds: settings.timeout } : { automountServiceAccountToken: false }),
      containers: [
        {
          name: `spark-kubernetes-${role}`,
          env: orNone(env),
          securityContext: SECURITY_CONTEXT,
          volumeMounts: orNone(volumeMounts),
        },
      ],
      nodeSelector,
      priorityClassName,
      tolerations,
      volumes: orNone(mounts.map(({ mountPath, ...volume }) => volume)),
    },
  };
}

/** Kubernetes expands `$(NAME)` in a container's arguments and variables, and turns `$$` into `$`. */
export function escapeVariables(text: string): string {
  return text.replaceAll('$', '$$$$');
}

export function orNone<T>(items: readonly T[]): readonly T[] | undefined {
  return items.length > 0 ? items : undefined;
}

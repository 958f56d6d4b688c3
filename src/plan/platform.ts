import type { Profile } from '../profile/profile';
import type { PlatformProfile } from '../profile/props/platform';
import type { Target } from '../profile/props/stream';
import { merge } from './layers';
import type { Platform } from './types';

const TARGETS: readonly Target[] = ['kubernetes', 'skein', 'airflow'];

/** Undefined when the profile lacks what every stream depends on. */
export function resolvePlatform(profile: Profile<PlatformProfile>): Platform | undefined {
  if (!profile.props) return undefined;
  const { sparkVersion, targets } = profile.props;
  // Images are tagged by patch release.
  const release = /^\d+\.\d+$/.test(sparkVersion) ? `${sparkVersion}.0` : sparkVersion;
  const defaults = {
    kubernetes: {
      namespace: 'refine',
      createNamespace: true,
      image: `apache/spark:${release}`,
      serviceAccount: { name: 'refine-spark' },
    },
    skein: { queue: 'default', sparkSubmit: 'spark-submit', shuffleService: false },
  } satisfies Partial<Platform>;
  // A bare `skein:` is null in YAML, and means the target with its defaults.
  const resolve = <T extends keyof typeof defaults>(target: T): Platform[T] =>
    target in targets ? (merge(defaults[target], merge({}, targets[target] ?? {})) as Platform[T]) : undefined;
  return {
    profile,
    sparkVersion,
    targets: TARGETS.filter((target) => target in targets),
    kubernetes: resolve('kubernetes'),
    skein: resolve('skein'),
  };
}

export function sparkAtLeast({ sparkVersion }: Platform, major: number, minor: number): boolean {
  const [ownMajor = 0, ownMinor = 0] = sparkVersion.split('.').map(Number);
  return ownMajor > major || (ownMajor === major && ownMinor >= minor);
}

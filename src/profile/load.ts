import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import { AS_TYPED, parseDocuments } from './documents';
import { compareText, errorAt, FindingsError, startOf, type Finding } from './finding';
import { LIMITS } from './limits';
import { parsePlatform, parseStream, type Origin, type Profile } from './profile';
import type { PlatformProfile } from './props/platform';
import type { StreamProfile } from './props/stream';
import { reading, readText, refusal } from './text';

/** A profiles folder, read as far as it can be. */
export interface Profiles {
  readonly platform: Profile<PlatformProfile>;
  readonly streams: readonly Profile<StreamProfile>[];
  /** About files that gave no profile. */
  readonly findings: readonly Finding[];
}

const PROFILE = /\.(ya?ml|json)$/i;
const PLATFORM = /^platform\.(ya?ml|json)$/i;
/** Hidden files, notes, and what editors and merge tools leave behind. */
const IGNORED =
  /^[.#]|~$|\.(bak|orig|rej|sw[a-p]|tmp|old|save|md|txt)$|^(README|OWNERS|CODEOWNERS|Thumbs\.db|desktop\.ini)$/i;

/** Reads a profiles folder. `drafts` stand in for files by their path, to try edits before they are written. */
export function loadProfiles(folder: string, drafts: ReadonlyMap<string, string> = new Map()): Profiles {
  const findings: Finding[] = [];
  const attempt = <T>(action: () => T[]): T[] => {
    try {
      return action();
    } catch (error) {
      if (!(error instanceof FindingsError)) throw error;
      findings.push(...error.findings);
      return [];
    }
  };
  const read = (file: string): { value: unknown; origin: Origin }[] =>
    attempt(() => {
      const label = relative(folder, file).replaceAll(sep, '/').normalize();
      const documents = parseDocuments(file, drafts.get(file) ?? readText(file), AS_TYPED);
      return documents.map(({ value, index, ...rest }) => ({
        value,
        origin: { ...rest, label, folder: dirname(file), document: index },
      }));
    });

  const names = existsSync(folder) ? attempt(() => reading(folder, () => readdirSync(folder).sort())) : [];
  const [platform, ...others] = names.filter((name) => PLATFORM.test(name)).flatMap((name) => read(join(folder, name)));
  if (!names.some((name) => PLATFORM.test(name))) {
    const problem =
      'there is no platform.yaml here; name the profiles folder with --profiles, or start one with "cdk8s-refine init"';
    throw refusal(startOf(folder), 'no-profiles', problem);
  }
  for (const { origin } of others) {
    findings.push(
      errorAt(
        origin.locate([]),
        'duplicate-platform',
        'a fleet has one platform document; merge this one into the first',
      ),
    );
  }
  for (const name of names.filter((name) => PROFILE.test(name) && !PLATFORM.test(name) && !IGNORED.test(name))) {
    findings.push(
      unreadFile(
        join(folder, name),
        'only streams/ is searched for streams; move it there, or into a folder of its own',
      ),
    );
  }

  const files = attempt(() => findStreamFiles(join(folder, 'streams'), findings));
  const documents = files.length > LIMITS.streams ? [] : files.flatMap(read);
  if (Math.max(files.length, documents.length) > LIMITS.streams) {
    throw refusal(
      startOf(folder),
      'limit',
      `there are more than ${LIMITS.streams} streams; split them into several fleets`,
    );
  }
  const streams = documents.map(({ value, origin }) => parseStream(value, origin));
  if (!platform) throw new FindingsError([...findings, ...streams.flatMap((stream) => stream.findings)]);
  return { platform: parsePlatform(platform.value, platform.origin), streams, findings };
}

function findStreamFiles(root: string, findings: Finding[]): string[] {
  // Read as "no streams", a missing folder would have GitOps delete every job.
  if (!existsSync(root))
    throw refusal(startOf(root), 'no-profiles', 'this folder does not exist; create it, with a file for each stream');
  const visited = new Set<string>();
  const search = (folder: string): string[] => {
    const real = reading(folder, () => realpathSync(folder));
    if (visited.has(real)) return [];
    visited.add(real);
    const entries = reading(folder, () => readdirSync(folder, { withFileTypes: true }));
    return entries
      .sort((a, b) => compareText(a.name, b.name))
      .flatMap((entry) => {
        const path = join(folder, entry.name);
        if (entry.name.startsWith('.')) return [];
        if (entry.isDirectory()) return search(path);
        if (IGNORED.test(entry.name)) return [];
        if (entry.isSymbolicLink() && reading(path, () => statSync(path)).isDirectory()) return search(path);
        if (PROFILE.test(entry.name)) return [path];
        findings.push(unreadFile(path, 'a profile ends in .yaml, .yml or .json; rename or move it'));
        return [];
      });
  };
  return search(root);
}

function unreadFile(file: string, fix: string): Finding {
  return { ...errorAt(startOf(file), 'unread-file', `this file is not read: ${fix}`), severity: 'warning' };
}

import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { gunzipSync } from 'node:zlib';

export const fixture = (name: string) => join(__dirname, 'fixtures', name);

/** The events of a gzipped fixture, to vary. */
export const eventsOf = (name: string): any[] =>
  gunzipSync(readFileSync(fixture(name)))
    .toString()
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));

export const logText = (events: readonly unknown[]) => events.map((event) => `${JSON.stringify(event)}\n`).join('');

export const named = (name: string) => (event: any) => event.Event.endsWith(name);

const folders: string[] = [];
afterAll(() => folders.forEach((folder) => rmSync(folder, { recursive: true, force: true })));

export function folderWith(files: Record<string, string | Uint8Array>): string {
  const folder = mkdtempSync(join(tmpdir(), 'tune é '));
  folders.push(folder);
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

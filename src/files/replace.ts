import { chmodSync, existsSync, mkdirSync, realpathSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

/**
 * Writes people's own files, each whole or not at all, and none before all are ready in `work`. A file that exists
 * keeps its permissions, and a link keeps pointing at it.
 */
export function replaceFiles(work: string, contents: ReadonlyMap<string, string | Uint8Array>): void {
  const moves = [...contents].map(([path, content], index) => {
    const draft = join(work, `${index}`);
    writeFileSync(draft, content, { flush: true });
    if (!existsSync(path)) return [draft, path] as const;
    chmodSync(draft, statSync(path).mode);
    return [draft, realpathSync(path)] as const;
  });
  for (const [draft, path] of moves) {
    mkdirSync(dirname(path), { recursive: true });
    renameSync(draft, path);
  }
}

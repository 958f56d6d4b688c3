import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const root = join(__dirname, '..');
const paths = [
  'README.md',
  ...readdirSync(join(root, 'docs')).flatMap((name) => (name.endsWith('.md') ? `docs/${name}` : [])),
];

/** The manual's pages, by their path. */
export const pages = Object.fromEntries(paths.map((path) => [path, readFileSync(join(root, path), 'utf8')]));

export function blocks(page: string, language: string) {
  return [...pages[page].matchAll(/^```(\w*)\n([^]*?)^```$/gm)].flatMap(([, kind, text]) =>
    kind === language ? [text] : [],
  );
}

import { readFileSync, statSync } from 'node:fs';
import { isUtf8 } from 'node:buffer';
import { errorAt, FindingsError, startOf, type Location } from './finding';
import { LIMITS } from './limits';
import { formatSize } from './units';

/** A file's text with `\n` line ends, from UTF-8 or UTF-16. Throws a FindingsError that names the cause. */
export function readText(file: string): string {
  const stats = reading(file, () => statSync(file));
  if (!stats.isFile()) throw refusal(startOf(file), 'unreadable', 'this is not a regular file; name one');
  if (stats.size > LIMITS.fileBytes) {
    const problem = `the file has ${formatSize(stats.size)}, over the limit of ${formatSize(LIMITS.fileBytes)}; split it`;
    throw refusal(startOf(file), 'limit', problem);
  }
  const bytes = reading(file, () => readFileSync(file));
  return decode(file, bytes)
    .replace(/^\uFEFF/, '')
    .replace(/\r\n?/g, '\n');
}

/** Runs a file-system call, and turns its failure into a finding. */
export function reading<T>(file: string, action: () => T): T {
  try {
    return action();
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    const problem =
      code === 'ENOENT'
        ? 'this does not exist, or is a link to nothing; correct the path'
        : `this cannot be read (${message}); check its permissions and links`;
    throw refusal(startOf(file), 'unreadable', problem);
  }
}

function decode(file: string, bytes: Buffer): string {
  const [first, second] = bytes;
  const littleEndian = (first === 0xff && second === 0xfe) || (first !== 0 && second === 0);
  const bigEndian = (first === 0xfe && second === 0xff) || (first === 0 && second !== 0);
  if ((littleEndian || bigEndian) && bytes.length % 2 === 0) {
    return (bigEndian ? bytes.swap16() : bytes).toString('utf16le');
  }
  const text = bytes.toString();
  if (isUtf8(bytes)) return text;
  const place = locator(file, text)(text.indexOf('\uFFFD'));
  throw refusal(place, 'encoding', 'this character is neither UTF-8 nor UTF-16; save the file as UTF-8');
}

/** Maps offsets in a text to places. One text may hold thousands of streams, so look-ups bisect. */
export function locator(file: string, text: string): (offset: number) => Location {
  let lineStarts: number[] | undefined;
  return (offset) => {
    lineStarts ??= [0, ...Array.from(text.matchAll(/\n/g), (match) => match.index + 1)];
    let [low, high] = [0, lineStarts.length];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if ((lineStarts[middle] ?? 0) <= offset) low = middle;
      else high = middle;
    }
    return { file, line: low + 1, column: offset - (lineStarts[low] ?? 0) + 1 };
  };
}

export function refusal(location: Location, rule: string, message: string): FindingsError {
  return new FindingsError([errorAt(location, rule, message)]);
}

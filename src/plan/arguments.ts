import { fill, toTemplate, type HourPart } from './placeholders';
import type { Program } from './types';

/** A program's arguments. `hour` spells each part of the hour, for triggers that have one; `escape` protects the text. */
export function argumentsOf(
  program: Program,
  hour?: (part: HourPart) => string,
  escape?: (text: string) => string,
): string[] {
  const optional = hour && program.hourFlag ? [toTemplate(`${program.hourFlag}={yyyy}-{MM}-{dd}T{HH}`, {})] : [];
  return [...program.args, ...optional].map((arg) => fill(arg, hour ?? ((part) => `{${part}}`), escape));
}

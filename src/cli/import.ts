export function importStreams(): number {
  throw new Error('import is not written yet');
}

export function tune(): number {
  throw new Error('tune is not written yet');
}

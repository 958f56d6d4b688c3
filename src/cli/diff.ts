export function diff(): number {
  throw new Error('diff is not written yet');
}

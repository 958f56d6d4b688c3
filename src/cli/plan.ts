export function plan(): number {
  throw new Error('plan is not written yet');
}

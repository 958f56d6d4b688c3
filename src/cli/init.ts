export function init(): number {
  throw new Error('init is not written yet');
}

export function run(): number {
  throw new Error('run is not written yet');
}

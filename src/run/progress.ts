import type { LocalRun } from './spark';

const BAR_WIDTH = 30;

/** On a terminal, a bar below the job's messages. Elsewhere, a line whenever a stage passes another quarter. */
export function progressOn(
  output: Pick<NodeJS.WriteStream, 'isTTY' | 'write'>,
): Pick<LocalRun, 'onLine' | 'onStage'> & { clear: () => void } {
  let shown: string | undefined;
  const clear = (): void => void (output.isTTY && output.write('\r\x1b[K'));
  return {
    clear,
    onLine(line) {
      clear();
      output.write(`${line}\n`);
    },
    onStage({ stage, done, tasks }) {
      const text = `stage ${stage}: ${done} of ${tasks} tasks`;
      const quarter = `${stage}/${Math.floor((4 * done) / tasks)}`;
      clear();
      if (output.isTTY) output.write(`[${'#'.repeat((BAR_WIDTH * done) / tasks).padEnd(BAR_WIDTH, '-')}] ${text}`);
      else if (quarter !== shown) output.write(`${text}\n`);
      shown = quarter;
    },
  };
}

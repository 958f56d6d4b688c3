import { layerOf } from './layers';
import { clamp, stagesOf } from './stages';
import type { Estimate, Intent, Resources } from './types';

/** Scheduling a driver and starting Spark; as much again passes before the first executor works. */
const STARTUP_SECONDS = 30;

/** What an hour of `inputBytes` per source is expected to take. */
export function estimateHour(intent: Intent, { driver, executors }: Resources, inputBytes: number): Estimate {
  const { calibration } = intent.settings;
  const stages = stagesOf(intent, inputBytes);
  const tasks = stages.at(-1)?.tasks ?? 1;
  const outputBytes = Math.round(inputBytes * calibration.outputRatio);
  const mostTasks = Math.max(...stages.map((stage) => stage.tasks));
  const held = executors ? clamp(Math.ceil(mostTasks / executors.cores), executors.min, executors.max) : 0;
  const slots = executors ? held * executors.cores : driver.cores;

  // Half of the work is parsing, which only the read tasks can share; the other half is writing.
  const coreSeconds = inputBytes / calibration.throughput;
  const hourSeconds =
    coreSeconds / 2 / Math.min(slots, stages[0]?.tasks ?? 1) + coreSeconds / 2 / Math.min(slots, tasks);
  return {
    inputBytes,
    shuffleBytes: Math.round(inputBytes * calibration.shuffleRatio),
    outputBytes,
    stages,
    tasks,
    files: tasks,
    fileBytes: Math.round(outputBytes / tasks),
    taskHeapBytes: Math.round(
      Math.max(...stages.map((stage) => (stage.holdsData ? stage.partitionBytes : 0))) * calibration.heapRatio,
    ),
    executors: held,
    seconds: Math.ceil(STARTUP_SECONDS * (executors ? 2 : 1) + hourSeconds * intent.sources.length),
    calibrated: ['shuffleRatio', 'outputRatio'].every((key) => layerOf(intent.layers, ['calibration', key])?.source),
  };
}

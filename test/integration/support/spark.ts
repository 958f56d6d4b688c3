import { execFileSync } from 'node:child_process';
import { readdirSync, realpathSync } from 'node:fs';
import { dirname } from 'node:path';
import { tool } from './processes';

export const javaHome = () =>
  process.env.JAVA_HOME ??
  dirname(dirname(realpathSync(execFileSync('sh', ['-c', 'command -v java'], { encoding: 'utf8' }).trim())));

/** The environment of a machine that has Spark 3.5 installed. */
export function sparkEnv() {
  const [python = ''] = readdirSync(tool('spark3', 'lib'));
  return {
    PATH: `${tool('spark3', 'bin')}:${process.env.PATH}`,
    SPARK_HOME: tool('spark3', 'lib', python, 'site-packages/pyspark'),
    PYSPARK_PYTHON: tool('spark3', 'bin/python'),
    SPARK_LOCAL_IP: '127.0.0.1',
    // These JVMs live for seconds, too short for the optimising compiler and a parallel collector to pay off.
    JAVA_TOOL_OPTIONS: '-XX:TieredStopAtLevel=1 -XX:+UseSerialGC',
  };
}

import { execFile, spawn, type ChildProcess, type ExecFileOptions } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, openSync, readFileSync, realpathSync } from 'node:fs';
import { networkInterfaces, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

export const root = resolve(__dirname, '../../..');

/** A path inside a tool that scripts/install-tools has installed. */
export const tool = (name: string, ...path: string[]) => join(realpathSync(join(root, '.tools')), name, ...path);

/** A new folder. test/integration/run removes them all at the end, unless a test has failed. */
export const scratch = (name: string) => mkdtempSync(join(tmpdir(), `${name}-`));

export interface Options extends Pick<ExecFileOptions, 'cwd' | 'env' | 'signal'> {
  input?: string;
}

/** Runs a program to its end. `env` adds to this process's environment. */
export function attempt(program: string, args: string[], { input, env, ...rest }: Options = {}) {
  return new Promise<{ status: number | null; stdout: string; stderr: string }>((done) => {
    const options = { ...rest, env: { ...process.env, ...env }, maxBuffer: Infinity };
    const child = execFile(program, args, options, (error, stdout, stderr) =>
      done({ status: child.exitCode, stdout, stderr: stderr || (error?.message ?? '') }),
    );
    child.stdin?.end(input);
  });
}

/** The standard output of a program that has to succeed. */
export async function run(program: string, args: string[], options?: Options) {
  const { status, stdout, stderr } = await attempt(program, args, options);
  if (status !== 0) throw new Error(`${program} ended with status ${status}:\n${(stdout + stderr).slice(-6000)}`);
  return stdout;
}

/** Repeats `probe` until it returns something truthy. When time is up, its last error is the cause. */
export async function waitFor<T>(what: string, probe: () => Promise<T> | T, seconds = 200) {
  const deadline = Date.now() + seconds * 1000;
  let cause: unknown;
  while (Date.now() < deadline) {
    try {
      const result = await probe();
      if (result) return result;
    } catch (error) {
      cause = error;
    }
    await sleep(500);
  }
  throw new Error(`Gave up waiting for ${what}`, { cause });
}

/** The background processes of one test file, each logging to NAME.log in `folder`. */
export class Servers {
  private readonly running = new Map<string, ChildProcess>();

  constructor(readonly folder: string) {
    // Skein's application master and the operator's webhook listen on every interface and have no setting for it.
    if (Object.values(networkInterfaces()).some((addresses) => addresses?.some(({ internal }) => !internal))) {
      throw new Error('These tests need a network with only loopback. Start them with test/integration/run.');
    }
  }

  start(name: string, program: string, args: string[], env: NodeJS.ProcessEnv = {}) {
    const log = openSync(this.logFile(name), 'a');
    this.running.set(name, spawn(program, args, { env: { ...process.env, ...env }, stdio: ['ignore', log, log] }));
  }

  /** Like `waitFor`, but fails at once, with its log, when a server has ended. */
  async ready(what: string, probe: () => Promise<unknown>) {
    const ended = () => [...this.running].find(([, child]) => child.exitCode !== null)?.[0];
    await waitFor(`${what} (logs are in ${this.folder})`, () => ended() ?? probe());
    const name = ended();
    if (name) throw new Error(`${name} has ended:\n${readFileSync(this.logFile(name), 'utf8').slice(-6000)}`);
  }

  async stop(names = [...this.running.keys()]) {
    for (const name of names) {
      const child = this.running.get(name);
      this.running.delete(name);
      if (child?.kill('SIGKILL')) await once(child, 'close');
    }
  }

  private logFile(name: string) {
    return join(this.folder, `${name}.log`);
  }
}

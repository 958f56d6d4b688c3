#!/usr/bin/env node
import { setFlagsFromString } from 'node:v8';
import { program } from './program';

// A command is over before inlining repays what it costs to compile: about a tenth of synth's CPU time.
setFlagsFromString('--no-turbo-inlining');

// A reader that has seen enough, such as `head`, is no failure.
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code === 'EPIPE') return;
    if (stream === process.stdout) console.error(`cdk8s-refine: ${error.message}`);
    process.exit(1);
  });
}

void program(process.argv.slice(2)).then((status) => (process.exitCode = status));

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { Sandbox } from '../support/sandbox.ts';
import { HELPERS } from './project.ts';

/** For each line that it reads, it runs the file `script` in a subshell and prints the exit code. */
const LOOP = 'while read -r _; do (set -e; . ./script) </dev/null >stdout 2>stderr; echo $?; done';

/** One sh for all of a sequence's scripts. Starting each from Node would cost more than running it. */
export class Shell {
  private folder: string;
  private process;
  private exitCodes: AsyncIterator<string>;

  constructor(box: Sandbox) {
    this.folder = box.env.TMPDIR;
    const env = {
      ...box.env,
      GIT_EDITOR: 'true',
      // The git hooks are slow, and have tests of their own.
      GIT_CONFIG_PARAMETERS: "'core.hooksPath=/dev/null' 'maintenance.auto=false'",
    };
    // In a group of its own, so that Ctrl-C lets the sequence end and clean up.
    this.process = spawn('sh', ['-c', HELPERS + LOOP], { cwd: this.folder, env, detached: true });
    this.exitCodes = createInterface(this.process.stdout)[Symbol.asyncIterator]();
  }

  /** Runs a script that must succeed, and returns what it printed. */
  async run(script: string) {
    writeFileSync(join(this.folder, 'script'), script);
    this.process.stdin.write('\n');
    const { value: exitCode } = await this.exitCodes.next();
    const read = (name: string) => readFileSync(join(this.folder, name), 'utf8').trimEnd();
    if (exitCode !== '0') throw new Error(`A script of the model failed:\n${script}\n${read('stderr')}`);
    return read('stdout');
  }

  async close() {
    this.process.stdin.end();
    await once(this.process, 'close');
  }
}

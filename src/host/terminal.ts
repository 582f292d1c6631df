import { capture } from './run.ts';

/** The most of one line that a terminal holds for a program that leaves line editing to it. The rest is dropped. */
export const LINE_BYTES = process.platform === 'linux' ? 4095 : 1023;

/** Whether the terminal of a process collects whole lines, as opposed to passing on each key. */
export async function collectsLines(pid: number): Promise<boolean> {
  const script = 'stty -a <"/dev/$(ps -o tty= -p "$0" | tr -d " ")"';
  const { stdout } = await capture('/bin/sh', ['-c', script, String(pid)]);
  return /(^|\s)icanon\b/.test(stdout);
}

import { messageOf } from '../errors.ts';
import { coloursFor } from '../text/colours.ts';
import { plain } from '../text/plain.ts';
import { print, report } from './output.ts';

export interface ChangeOptions {
  yes?: boolean;
  dryRun?: boolean;
  json?: boolean;
}

/** A heading, with each thing that would be done under it. */
export function show(heading: string, lines: string[]): void {
  print(coloursFor(process.stdout).bold(plain(heading)));
  for (const line of lines) print(`  ${plain(line)}`);
}

/** One change that fails does not hold up the others. Returns why it failed. */
export async function attempt(work: () => Promise<void>): Promise<string | null> {
  try {
    await work();
    return null;
  } catch (error) {
    process.exitCode = report(error);
    return messageOf(error);
  }
}

import { homedir } from 'node:os';
import { join } from 'node:path';

/** Where Codex keeps its settings. */
export function codexHome(): string {
  return process.env.CODEX_HOME || join(homedir(), '.codex');
}

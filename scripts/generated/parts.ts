import { readFileSync } from 'node:fs';

export const json = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;

/** Each plugin gets its own copy, because installing one copies only its folder. */
export const hookScript = (): string => readFileSync('shell/hook.sh', 'utf8');

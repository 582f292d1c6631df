import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';

function packageRoot(folder: string): string {
  return existsSync(join(folder, 'package.json')) || folder === '/' ? folder : packageRoot(dirname(folder));
}

const ROOT = packageRoot(import.meta.dirname);

/** A file that ships with `ad`, such as a shell script or a plugin. */
export function shipped(...path: string[]): string {
  return join(ROOT, ...path);
}

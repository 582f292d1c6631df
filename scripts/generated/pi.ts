import { readFileSync } from 'node:fs';
import { hookScript } from './parts.ts';

export function files(): Record<string, string> {
  return {
    'adapters/pi/hook.sh': hookScript(),
    'adapters/pi/link.ts': readFileSync('adapters/shared/link.ts', 'utf8'),
  };
}

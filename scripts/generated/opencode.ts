import { readFileSync } from 'node:fs';
import { hookScript } from './parts.ts';

export function files(): Record<string, string> {
  return {
    'adapters/opencode/hook.sh': hookScript(),
    'adapters/opencode/link.ts': readFileSync('adapters/shared/link.ts', 'utf8'),
  };
}

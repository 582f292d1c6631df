import { runDemo } from '../../demo/demo.ts';
import { canAsk } from '../context.ts';
import { define } from '../define.ts';
import { print } from '../output.ts';

export const demoCommand = define(
  'demo',
  'Try ad on a scratch repository with scripted agents',
  'ad demo',
).action(() => runDemo({ interactive: canAsk() && Boolean(process.stdout.isTTY), print }));

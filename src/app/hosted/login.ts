import { delimiter } from 'node:path';
import * as z from 'zod/mini';
import { caller } from '../../host/caller.ts';
import { userShell } from '../../host/programs.ts';
import { capture } from '../../host/run.ts';
import { MARK } from '../../ssh/connection.ts';
import { parseJson } from '../../text/json.ts';

const PATIENCE_MS = 8000;
const PRINT = `console.log("\\n${MARK}" + JSON.stringify(process["env"]))`;

/** A command over ssh runs no start-up files, where the user's agents get their keys. They are read anew, and not kept. */
export async function loginEnvironment(): Promise<NodeJS.ProcessEnv> {
  const { env } = caller();
  const { stdout } = await capture(userShell(), ['-l', '-i', '-c', 'exec "$AD_NODE" -e "$AD_PRINT"'], {
    env: { ...env, AD_NODE: process.execPath, AD_PRINT: PRINT },
    timeout: PATIENCE_MS,
    detached: true,
  });
  const line = stdout.split('\n').findLast((each) => each.startsWith(MARK)) ?? '';
  const {
    AD_NODE: _,
    AD_PRINT: __,
    ...login
  } = z.record(z.string(), z.string()).safeParse(parseJson(line.slice(MARK.length))).data ?? {};
  const path = new Set([env.PATH, login.PATH].flatMap((each) => each?.split(delimiter) ?? []));
  const { AGENT_DASHBOARD_DIR, TMUX_TMPDIR } = env;
  return { ...env, ...login, AGENT_DASHBOARD_DIR, TMUX_TMPDIR, PATH: [...path].join(delimiter) };
}

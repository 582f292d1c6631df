import { chmodSync, rmSync } from 'node:fs';
import { createServer, type IncomingMessage, type Server } from 'node:http';
import * as z from 'zod/mini';
import type { EventOf } from '../agents/events.ts';
import { messageOf } from '../errors.ts';
import { post } from '../sessions/inbox/inbox.ts';
import { paneSocketPath } from '../sessions/launching/pane-socket.ts';
import { isAlive, type Session } from '../sessions/record.ts';
import { log } from './log.ts';

const BODY_LIMIT = 64 * 1024;
const flag = z.optional(z.boolean());
const statusSchema = z.nullable(
  z.object({ active: flag, error: flag, interrupted: flag, reason: z.optional(z.string()) }),
);

/** Serves `$AD_SOCKET` for every live session that `ad` launched. */
export class ReportSockets {
  private readonly servers = new Map<string, Server>();

  serve(sessions: Session[]): void {
    const wanted = new Set(sessions.filter(isAlive).flatMap(({ launch_id }) => launch_id ?? []));
    for (const [launch, server] of this.servers) {
      if (wanted.has(launch)) continue;
      server.close().closeAllConnections();
      this.servers.delete(launch);
    }
    for (const launch of wanted) if (!this.servers.has(launch)) this.servers.set(launch, listen(launch));
  }
}

function listen(launch: string): Server {
  const path = paneSocketPath(launch);
  rmSync(path, { force: true });
  const server = createServer(async (request, response) => {
    const [status, text] = await receive(request, launch).catch((error): Reply => [400, messageOf(error)]);
    response.writeHead(status, { connection: 'close' }).end(text && `${text}\n`);
  });
  return server
    .on('error', (error) => log(`Cannot serve ${path}: ${error.message}`))
    .listen(path, () => chmodSync(path, 0o600))
    .unref();
}

type Reply = [status: number, text?: string];

async function receive(request: IncomingMessage, launch: string): Promise<Reply> {
  if (request.url !== '/status') return [404, 'There is only /status.'];
  if (request.method !== 'PUT') return [405, 'Use PUT.'];
  let body = '';
  for await (const text of request.setEncoding('utf8')) {
    body += text;
    if (body.length > BODY_LIMIT) return [413, 'The body is over 64 KiB.'];
  }
  const status = statusSchema.safeParse(JSON.parse(body));
  if (!status.success)
    return [400, 'Send null, or an object with the booleans active, error and interrupted.'];
  post({ session: launch, event: eventOf(status.data) });
  return [204];
}

function eventOf(status: z.infer<typeof statusSchema>): EventOf<'reported'> {
  if (!status) return { type: 'reported', state: null };
  const { active, error, interrupted, reason } = status;
  return {
    type: 'reported',
    state: error ? 'error' : active ? 'running' : 'idle_prompt',
    interrupted,
    reason,
  };
}

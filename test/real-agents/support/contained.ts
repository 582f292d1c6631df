import { createServer } from 'node:http';
import { networkInterfaces } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { ROOT } from '../../support/sandbox.ts';

/** Where npm put a pinned agent's files. Install scripts are not run, so native builds are named in full. */
export function installed(...path) {
  const outside = Object.values(networkInterfaces())
    .flat()
    .filter(({ internal }) => !internal);
  if (outside.length > 0) throw new Error('Real agents run only without a network. Use: npm run test:agents');
  return join(ROOT, 'test/real-agents/programs/node_modules', ...path);
}

/** A scripted model on loopback. `requests` gathers the body of everything that it is sent. */
export async function serveModel(answer) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const body = JSON.parse((await text(request).catch(() => '')) || '{}');
    requests.push(body);
    await answer(request.url, body, response);
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    requests,
    heard: () => JSON.stringify(requests),
  };
}

export function sendJson(response, status, body) {
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
}

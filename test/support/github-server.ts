import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { findProgram } from '../../src/host/programs.ts';
import { shellLine } from '../../src/text/shell.ts';
import { execute } from './github-graphql.ts';
import { schemaOf } from './github-schema.ts';
import { HOST, Site } from './github-site.ts';

const TOKEN = 'made-up';

/** Gives the sandbox's repository the origin acme/app, which git reaches through an `ssh` that stays on this disk. */
export async function addOrigin(box) {
  const site = new Site(box);
  const script = `[ "$1" = git@${HOST} ] && ${shellLine(['cd', site.hub])} && exec sh -c "git \${2#git-}"`;
  box.write(join(box.bin, 'ssh'), `#!/bin/sh\n${script}\n`);
  const settings = join(box.home, '.gitconfig');
  box.write(settings, `${box.read(settings)}[ssh]\nvariant = simple\n`);
  await box.git('clone', '-q', '--bare', box.repo, site.origin);
  await box.git('remote', 'add', 'origin', `git@${HOST}:acme/app.git`);
  await box.git('push', '-qu', 'origin', 'main');
  return site;
}

/**
 * Adds that origin, and the real gh from `folder`, which has no network and talks to a server in this process.
 * The server ends with the sandbox.
 */
export async function serveGitHub(box, folder = process.env.AD_TEST_GH) {
  if (!folder) throw new Error('Set AD_TEST_GH to a folder that holds gh.');
  const site = await addOrigin(box);
  const socket = join(site.hub, 'api.sock');
  const server = createServer((request, response) => void respond(site, request, response));
  await once(server.listen(socket), 'listening');
  box.handOver(socket);
  const dispose = box.dispose.bind(box);
  box.dispose = () => dispose().finally(() => server.close().closeAllConnections());

  const config = join(site.hub, 'gh');
  box.write(join(config, 'config.yml'), `version: "1"\nhttp_unix_socket: ${socket}\n`);
  const isRoot = (box.user?.uid ?? process.getuid()) === 0;
  const isolated = [findProgram('unshare'), '--net', ...(isRoot ? [] : ['--map-root-user'])];
  const wrapper = [
    '#!/bin/sh',
    shellLine(['export', `GH_CONFIG_DIR=${config}`]),
    'export GH_TELEMETRY=false DO_NOT_TRACK=1 GH_NO_UPDATE_NOTIFIER=1',
    // A test may set this: to nothing to sign out, or to a token that is refused.
    `export GH_ENTERPRISE_TOKEN="\${GH_ENTERPRISE_TOKEN-${TOKEN}}"`,
    `[ -z "$GH_ENTERPRISE_TOKEN" ] || export GH_HOST=${HOST}`,
    `exec ${shellLine([...isolated, join(folder, 'gh')])} "$@"`,
  ];
  box.write(join(box.bin, 'gh'), `${wrapper.join('\n')}\n`);
  return site;
}

async function respond(site, request, response) {
  let answer;
  try {
    answer = answerTo(site, request, JSON.parse((await text(request)) || '{}'));
  } catch (error) {
    answer = { status: 500, body: { message: error.message } };
  }
  const { status = 200, headers = {}, body = '' } = answer;
  const isText = typeof body === 'string';
  response.writeHead(status, { 'Content-Type': isText ? 'text/plain' : 'application/json', ...headers });
  response.end(isText ? body : JSON.stringify(body));
}

function answerTo(site, { method, url, headers }, input) {
  const route = `${method} ${url.replace(/^\/api(\/v3)?/, '')}`;
  const isGraphQL = route === 'POST /graphql';
  const run = site.runs.find(({ serial }) => route.match(/\/(?:jobs|stored)\/(\d+)/)?.[1] === String(serial));
  // Logs are kept outside the API.
  if (route.startsWith('GET /stored/')) return { body: stamped(run) };
  site.requests.push((isGraphQL && /(?:query|mutation) (\w+)/.exec(input.query)?.[1]) || route);
  if (!headers.authorization?.endsWith(` ${TOKEN}`))
    return { status: 401, body: { message: 'Bad credentials' } };
  const limit = site.limit?.until > Date.now() ? site.limit : undefined;
  if (route === 'GET /rate_limit') {
    const graphql = { remaining: limit?.kind === 'primary' ? 0 : 5000, reset: resetOf(limit) };
    return { body: { resources: { graphql } } };
  }
  if (limit) return refusal(limit, isGraphQL);
  if (isGraphQL) return { body: execute(schemaOf(site), input.query, input.variables) };
  if (route === `GET /repos/acme/app/actions/jobs/${run?.serial}/logs` && run.log && run.result !== 'billing')
    return { status: 302, headers: { Location: `https://logs.${HOST}/stored/${run.serial}` } };
  const edited = /^PATCH \/repos\/acme\/app\/pulls\/(\d+)$/.exec(route)?.[1];
  if (!edited) return { status: 404, body: { message: 'Not Found' } };
  if (!site.tip(input.base)) return { status: 422, body: { message: 'Validation Failed' } };
  site.edit({ baseRefName: input.base }, edited);
  return { body: { number: Number(edited) } };
}

const resetOf = (limit) => Math.ceil((limit?.until ?? Date.now()) / 1000);

function refusal(limit, isGraphQL) {
  if (limit.kind === 'secondary') {
    const body = { message: 'You have exceeded a secondary rate limit.' };
    return { status: 403, headers: { 'Retry-After': limit.seconds }, body };
  }
  const message = 'API rate limit exceeded for user ID 1.';
  const headers = { 'X-RateLimit-Remaining': 0, 'X-RateLimit-Reset': resetOf(limit) };
  return isGraphQL
    ? { headers, body: { errors: [{ type: 'RATE_LIMITED', message }] } }
    : { status: 403, headers, body: { message } };
}

/** A job's log as Actions keeps it, with `log` as the output of its one step. */
function stamped({ log, time, result }) {
  const lines = [
    ...['##[group]Run actions/checkout@v4', '##[endgroup]', 'Syncing repository: acme/app'],
    ...['##[group]Run npm test', '\x1b[36;1mnpm test\x1b[0m', 'shell: /usr/bin/bash -e {0}', '##[endgroup]'],
    ...log.trimEnd().split('\n'),
    ...(result === 'failure' ? ['##[error]Process completed with exit code 1.'] : []),
    ...['Post job cleanup.', '[command]/usr/bin/git version', 'Cleaning up orphan processes'],
  ];
  return `\ufeff${lines.map((line) => `${time.replace('Z', '0000Z')} ${line}\n`).join('')}`;
}

// What runs inside an agent to talk to ad. Edit it in adapters/shared: `npm run gen` copies it into each plugin.
import { spawn } from 'node:child_process';
import { chmodSync, existsSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import { homedir } from 'node:os';
import { join } from 'node:path';

const HOOK_TIMEOUT_MS = 30_000;
const FLUSH_TIMEOUT_MS = 1000;
/** macOS allows 104 bytes with the terminator, and a longer path may be cut short silently. */
const SOCKET_PATH_LIMIT = 103;
const TEXT_LIMIT = 500;

export interface Verdict {
  decision?: 'deny' | 'ask';
  reason?: string;
  warning?: string;
}

export type Order =
  | { action: 'send'; text: string }
  | { action: 'interrupt' }
  | { action: 'approve'; request: string; always?: boolean }
  | { action: 'reject'; request: string; reason?: string }
  | { action: 'answer'; request: string; text: string };

export const DIALOG_GONE = 'That dialog is no longer open, so nothing was answered.';

/** Runs hook.sh once per payload, in order. Nothing here rejects. */
export class Hook {
  private queue: Promise<unknown> = Promise.resolve();
  private readonly command: string[];

  constructor(script: string, agent: string) {
    this.command = [script, agent, String(process.pid)];
  }

  report(payload: object): void {
    // `whole` is what a dialog asks, which the user must be able to read to its end.
    const clip = (field: string, value: unknown) =>
      typeof value === 'string' && field !== 'whole' ? value.slice(0, TEXT_LIMIT) : value;
    void this.enqueue('report', JSON.stringify(payload, clip));
  }

  /** A gate that fails has no objection. */
  gate(payload: { command: string; [field: string]: unknown }): Promise<Verdict> {
    return this.enqueue('gate', JSON.stringify(payload))
      .then((output) => ({ ...JSON.parse(output) }))
      .catch(() => ({}));
  }

  /** Gives the last reports a moment to leave before the agent exits. */
  async flush(): Promise<void> {
    await Promise.race([this.queue, new Promise((resolve) => setTimeout(resolve, FLUSH_TIMEOUT_MS).unref())]);
  }

  private enqueue(mode: string, input: string): Promise<string> {
    const output = this.queue.then(() => this.run(mode, input)).catch(() => '');
    this.queue = output;
    return output;
  }

  private run(mode: string, input: string): Promise<string> {
    return new Promise((resolve, reject) => {
      const child = spawn('/bin/sh', [...this.command, mode], { stdio: ['pipe', 'pipe', 'ignore'] });
      let output = '';
      const timer = setTimeout(() => {
        child.kill();
        resolve('');
      }, HOOK_TIMEOUT_MS).unref();
      child.on('error', reject).on('close', () => {
        clearTimeout(timer);
        resolve(output);
      });
      child.stdout.setEncoding('utf8').on('data', (chunk) => {
        output += chunk;
      });
      child.stdin.on('error', () => {}).end(`${input}\n`);
    });
  }
}

/** Lets one copy of a plugin act, when it is both installed and injected. Returns how to give the role up. */
export function claimRole(role: string): (() => void) | undefined {
  const key = Symbol.for(`agent-dashboard:${role}`);
  if (Reflect.has(globalThis, key)) return undefined;
  Reflect.set(globalThis, key, true);
  return () => Reflect.deleteProperty(globalThis, key);
}

type Obey = (order: Order & { session: string }) => unknown;

/** Takes orders on an owner-only socket, a line of JSON each way. Returns how to stop, unless it cannot start. */
export function takeOrders(obey: Obey): (() => void) | undefined {
  const state = process.env.AGENT_DASHBOARD_DIR || join(homedir(), '.agent-dashboard');
  const folder = join(state, 'channels');
  const path = join(folder, String(process.pid));
  if (!existsSync(state) || Buffer.byteLength(path) > SOCKET_PATH_LIMIT) return undefined;
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    chmodSync(folder, 0o700);
    for (const name of readdirSync(folder).filter(isLeftOver)) rmSync(join(folder, name), { force: true });
    const server = createServer((socket) => serve(socket, obey));
    server.on('error', () => {});
    server.listen(path).unref();
    return () => void server.close();
  } catch {
    return undefined;
  }
}

/** A killed agent leaves its socket behind. */
function isLeftOver(pid: string): boolean {
  try {
    process.kill(Number(pid), 0);
    return Number(pid) === process.pid;
  } catch {
    return true;
  }
}

function serve(socket: Socket, obey: Obey): void {
  let line = '';
  const onData = async (chunk: string) => {
    line += chunk;
    if (!chunk.includes('\n')) return;
    socket.off('data', onData);
    try {
      await obey(JSON.parse(line));
      socket.end('{}\n');
    } catch (error) {
      socket.end(`${JSON.stringify({ refusal: error instanceof Error ? error.message : String(error) })}\n`);
    }
  };
  socket.setEncoding('utf8');
  socket.on('data', onData).on('error', () => {});
}

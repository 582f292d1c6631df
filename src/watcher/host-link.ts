import { rmSync } from 'node:fs';
import { asFailure } from '../errors.ts';
import { serveOn } from '../hosts/call.ts';
import { controlSocketOf, type Host, loadReach, noteReached, noteUnreached, routeTo } from '../hosts/host.ts';
import { type News, newsSchema, readLine } from '../hosts/messages.ts';
import { type Connection, isSharedByUser } from '../ssh/connection.ts';
import { readLog } from '../store/log.ts';
import { ensureStateFolder } from '../store/paths.ts';
import { logFaults } from './log.ts';

const LONGEST_REST_MS = 30_000;
/** For a host that answers, and lacks something. */
const UNFIT_REST_MS = 10 * 60_000;
const NOTING_MS = 30_000;

/** The one connection to a host, over which it tells its news and which commands share. */
export class HostLink {
  /** Nothing until the first try has ended one way or the other. */
  isOnline: boolean | undefined;
  private connection: Connection | undefined;
  private isTrying = false;
  private isClosed = false;
  private failures = 0;
  private notBefore = 0;
  private notedAt = Number.NEGATIVE_INFINITY;

  constructor(
    readonly host: Host,
    private readonly onNews: (news: News | undefined) => void,
  ) {}

  /** Connects if that is due. A key that was refused is not offered again until a command has got through. */
  keep(): void {
    if (this.isTrying) return;
    const reach = loadReach(this.host.name);
    if (reach?.refused) this.isOnline = false;
    if (reach?.refused || (reach?.problem && performance.now() < this.notBefore)) return;
    this.isTrying = true;
    void this.follow()
      .catch(asFailure)
      .then((failure) => {
        this.isTrying = false;
        if (this.isClosed) return;
        this.isOnline = false;
        const rest = Math.min(2 ** this.failures++ * 500, LONGEST_REST_MS);
        this.notBefore = performance.now() + (failure.code === 'host_unreachable' ? rest : UNFIT_REST_MS);
        logFaults('note a host', () => noteUnreached(this.host, failure));
        this.onNews(undefined);
      });
  }

  close(): void {
    this.isClosed = true;
    this.connection?.release();
  }

  private async follow(): ReturnType<typeof serveOn> {
    const { host } = this;
    const socket = (await isSharedByUser(host)) ? undefined : controlSocketOf(host);
    ensureStateFolder('hosts');
    // One that is left over may lead to a connection that hangs.
    if (socket) rmSync(socket, { force: true });
    const flags = socket ? ['-S', socket, '-o', 'ControlMaster=auto', '-o', 'ControlPersist=no'] : [];
    const cursor = readLog().findLast((event) => event.host === host.name && event.host_seq)?.host_seq ?? 0;
    const onLine = (line: string) => {
      if (this.isClosed) return;
      const news = readLine(newsSchema, host.name, line);
      if (!this.isOnline || performance.now() - this.notedAt > NOTING_MS || loadReach(host.name)?.problem) {
        logFaults('note a host', () => noteReached(host));
        this.notedAt = performance.now();
      }
      [this.isOnline, this.failures] = [true, 0];
      this.onNews(news);
    };
    const use = (connection: Connection) => {
      this.connection = connection;
      connection.input.write(`${cursor}\n`);
      if (this.isClosed) connection.release();
    };
    return serveOn(host, 'follow', onLine, use, { ...routeTo(host), flags });
  }
}

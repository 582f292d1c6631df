import type { BusEvent, ChatMessage, Properties, Server, SessionInfo } from './api.ts';

/** Thins OpenCode's bus to one payload per change, and files a child session's under its root. */
export class Tracker {
  /** Open requests by id, oldest first. */
  readonly requests = new Map<string, Properties>();
  /** The root session that was last set to work. Others may still be at theirs. */
  current: string | undefined;
  /** Sessions whose turn, if it ends now, has not finished. */
  private readonly cutShort = new Set<string>();
  /** Sessions that have had an error, and have not come to rest since. */
  private readonly recovering = new Set<string>();
  private justCreated: string | undefined;
  private title: string | undefined;
  private readonly busy = new Set<string>();
  private readonly parents = new Map<string, string | undefined>();
  private readonly server: Server;
  private readonly report: (payload: object) => void;

  constructor(server: Server, report: (payload: object) => void) {
    this.server = server;
    this.report = report;
  }

  async addressOf(id: string): Promise<{ session: string; child?: string }> {
    if (!this.parents.has(id)) {
      const info = await this.server('get', `/session/${id}`).catch(() => undefined);
      this.parents.set(id, (info as SessionInfo | undefined)?.parentID);
    }
    const parent = this.parents.get(id);
    return parent ? { session: (await this.addressOf(parent)).session, child: id } : { session: id };
  }

  open(session: string): void {
    if (session === this.current) return;
    this.current = session;
    this.title = undefined;
    // A new session arrives with its prompt. Opening it first would show it idle for a moment.
    if (session !== this.justCreated) this.report({ type: 'open', session });
    this.justCreated = undefined;
  }

  async onMessage(id: string, { message, parts }: ChatMessage): Promise<void> {
    if (!(await this.addressOf(id)).child) this.open(id);
    this.busy.add(id);
    this.cutShort.add(id);
    const prompt = parts.find((part) => part.text && !part.synthetic)?.text;
    const unasked = parts.every((part) => part.synthetic);
    await this.tell(id, {
      type: 'busy',
      prompt,
      unasked,
      agent: message.agent,
      model: message.model?.modelID,
    });
    await this.tellOldestRequest(id);
  }

  async onEvent({ type, properties }: BusEvent): Promise<void> {
    const { sessionID: id, info, error, part } = properties;
    if (!id) return;
    switch (type) {
      case 'session.created':
      case 'session.updated':
        this.parents.set(id, info?.parentID);
        if (type === 'session.created' && !info?.parentID) this.justCreated = id;
        if (id !== this.current || info?.title === this.title) return;
        this.title = info?.title;
        return this.tell(id, { type: 'title', title: this.title });
      case 'session.status':
        if (properties.status?.type === 'idle') {
          this.recovering.delete(id);
          return this.busy.has(id) ? this.end(id) : undefined;
        }
        if (this.busy.has(id)) return;
        this.busy.add(id);
        if (!(await this.addressOf(id)).child) this.open(id);
        // With no message before it, this is a compaction or a shell command.
        return this.tell(id, { type: 'busy', unasked: !this.recovering.has(id) });
      case 'session.error':
        if (this.busy.has(id) && error?.name !== 'MessageAbortedError') this.recovering.add(id);
        return this.end(id, error);
      case 'message.part.updated':
        // An early abort goes idle with no error, so a turn has finished only if the model had the last word.
        if (part?.type === 'step-finish' && part.reason !== 'tool-calls') this.cutShort.delete(id);
        else if (part?.type === 'step-start') this.cutShort.add(id);
        return;
      case 'permission.asked':
      case 'question.asked':
        this.requests.set(properties.id ?? '', properties);
        return this.tellOldestRequest(id);
      case 'permission.replied':
      case 'question.replied':
      case 'question.rejected':
        if (!this.requests.delete(properties.requestID ?? '')) return;
        await this.tell(id, { type: 'replied' });
        return this.tellOldestRequest(id);
    }
  }

  private async end(id: string, error?: Properties['error']): Promise<void> {
    this.busy.delete(id);
    for (const [request, { sessionID }] of this.requests) if (sessionID === id) this.requests.delete(request);
    const background = [...this.busy].filter((other) => this.parents.get(other) === id);
    const cutShort = this.cutShort.delete(id);
    await this.tell(id, {
      type: 'idle',
      error: error?.name,
      message: error?.data?.message,
      cutShort,
      background,
    });
  }

  /** Tools that run side by side each ask, and OpenCode shows the oldest. */
  private async tellOldestRequest(id: string): Promise<void> {
    const oldest = [...this.requests.values()].find(({ sessionID }) => sessionID === id);
    if (!oldest) return;
    const { id: request, permission, patterns, metadata, questions } = oldest;
    const subject = questions?.[0]?.question ?? metadata?.command ?? patterns?.join(', ');
    const tool_input = {
      ...metadata,
      questions,
      patterns: metadata?.command ? undefined : patterns?.join(', '),
    };
    const whole = JSON.stringify({ tool_name: permission ?? 'question', tool_input });
    await this.tell(id, { type: questions ? 'question' : 'permission', request, permission, subject, whole });
  }

  private async tell(id: string, fields: object): Promise<void> {
    this.report({ ...fields, ...(await this.addressOf(id)) });
  }
}

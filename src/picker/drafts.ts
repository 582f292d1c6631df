import * as z from 'zod/mini';
import { currentServer } from '../tmux/here.ts';
import { recall, remember } from '../tmux/memory.ts';

const VARIABLE = 'AD_drafts';
const KEPT = 20;
const schema = z.array(z.tuple([z.string(), z.string()]));

/** What was typed and has not been of use yet. tmux keeps it, since the way past a refusal often closes the picker. */
export class Drafts extends Map<string, string> {
  private readonly socket = currentServer()?.socket;
  private loading: Promise<void> | undefined;
  private saved = '[]';

  /** Not before it is needed, so that the first frame does not wait. */
  load(): Promise<void> {
    this.loading ??= this.read().catch(() => {});
    return this.loading;
  }

  async save(): Promise<void> {
    if (!this.loading || !this.socket) return;
    const drafts = [...this].filter(([, text]) => text.trim()).slice(-KEPT);
    if (JSON.stringify(drafts) === this.saved) return;
    this.saved = JSON.stringify(drafts);
    await remember(this.socket, VARIABLE, drafts).catch(() => {});
  }

  private async read(): Promise<void> {
    const drafts = schema.parse((this.socket && (await recall(this.socket, VARIABLE))?.value) || []);
    for (const [name, text] of drafts) this.set(name, text);
    this.saved = JSON.stringify(drafts);
  }
}

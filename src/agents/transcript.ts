/** Token counts of one request. `input` leaves out what was read from or written to the cache. */
export interface Usage {
  /** The same for every row of one request, so that it is counted once. A later row has the better figures. */
  request: string;
  model: string;
  input: number;
  output: number;
  cacheRead: number;
  cacheWrite: number;
  /** The part of `cacheWrite` that is kept for an hour, and costs more. */
  cacheWriteLong?: number;
  /** The agent's own price, in dollars. */
  cost?: number;
}

/** What was used of one model, and the agent's own price for it. */
export type Spending = Pick<Usage, 'input' | 'output' | 'cacheRead' | 'cacheWrite'> & { usd: number };

/** What a transcript says, in the same terms for every agent. */
export type Entry = {
  at?: string;
  /** Set where a message may be written more than once. Its last row is the fullest. */
  message?: string;
} & (
  | { type: 'identity'; session: string }
  | { type: 'prompt' | 'reply' | 'plan'; text: string }
  | { type: 'call'; id: string; tool: string; subject?: string }
  | { type: 'result'; id: string; text: string; failed: boolean }
  | { type: 'checklist'; items: { text: string; done: boolean }[] }
  | ({ type: 'usage' } & Usage)
  /** The agent's running total, with its subagents. One that goes on from another has the same `series`. */
  | { type: 'tally'; series: string; models: Record<string, Spending> }
);

export interface SubagentTranscript {
  id: string;
  name?: string;
  path: string;
}

export interface Reader {
  /** The entries in one row. A row of an unknown kind or shape has none. */
  entries(row: unknown): Entry[];
  /** Every row with entries of that type holds this text, so that others need not be parsed. */
  marks: Partial<Record<Entry['type'], string>>;
  /** A row that holds this text is a tool's result, and no prompt, although it is in the user's name. */
  resultMark?: string;
  subagents?(transcript: string): SubagentTranscript[];
}

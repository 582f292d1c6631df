import { join } from 'node:path';

const MODEL = 'claude-sonnet-4-5-20250929';

/** A reply in a Claude Code transcript. Without `usage` it costs $0.018. */
export function reply(id, { model = MODEL, at = '2026-03-10T12:00:00.000Z', ...usage } = {}) {
  const message = {
    id: `msg_${id}`,
    role: 'assistant',
    model,
    content: [{ type: 'text', text: 'private words' }],
    usage: { input_tokens: 1000, output_tokens: 1000, ...usage },
  };
  return `${JSON.stringify({ type: 'assistant', timestamp: at, requestId: `req_${id}`, message })}\n`;
}

/** Records an ended session with this transcript, and returns the transcript's path. */
export function endedSession(box, id, transcript, fields = {}) {
  const conversation = box.write(join(box.home, '.claude/projects/app', `${id}.jsonl`), transcript);
  const updated_at = '2026-03-10T12:00:00Z';
  const record = { session_id: id, agent: 'claude', state: 'done', conversation, updated_at, ...fields };
  box.write(join(box.state, 'agents', `${id}.json`), JSON.stringify(record));
  return conversation;
}

export async function costs(box, ...flags) {
  return JSON.parse(await box.ad('cost', '--json', ...flags));
}

/** The total that Claude Code writes as it exits, for so many of these replies, by model. */
export function costState(models, fields = {}) {
  const modelUsage = Object.fromEntries(
    Object.entries(models).map(([model, [replies, costUSD]]) => [
      model,
      { inputTokens: replies * 1000, outputTokens: replies * 1000, costUSD },
    ]),
  );
  return `${JSON.stringify({ type: 'cost-state', startTime: 1, modelUsage, hasUnknownModelCost: false, ...fields })}\n`;
}

export async function dollarsByKey(box, ...flags) {
  return Object.fromEntries((await costs(box, ...flags)).map((row) => [row.key, row.cost_usd]));
}

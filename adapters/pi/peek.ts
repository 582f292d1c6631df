import type { Block, Command, Message } from './api.ts';

const LINE_LIMIT = 200;
const RECENT_CALLS = 3;

/** pi runs a command at once, even during a turn, and a notice is no part of the conversation. */
export const peek: Command = {
  description: 'Show what this session is doing, without interrupting it',
  async handler(_args, context) {
    const messages = context.sessionManager.getBranch().flatMap(({ message }) => message ?? []);
    context.ui.notify(summarise(messages, context.isIdle()), 'info');
  },
};

function summarise(messages: Message[], idle: boolean): string {
  const start = messages.findLastIndex(({ role }) => role === 'user');
  if (start < 0) return 'Nothing has been asked yet.';
  const turn = messages.slice(start);
  const said = turn.filter(({ role }) => role === 'assistant');
  const reply = said.map(textOf).findLast(Boolean);
  const calls = said.flatMap(blocksOf).filter(({ type }) => type === 'toolCall');
  const resultOf = ({ id }: Block) => turn.find(({ toolCallId }) => toolCallId === id);
  const finished = calls.filter(resultOf).slice(-RECENT_CALLS);
  const pending = idle ? [] : calls.filter((call) => !resultOf(call));
  return [
    `State: ${idle ? 'idle' : 'working'}`,
    `Goal: ${textOf(turn[0])}`,
    ...(reply ? [`Latest reply: ${reply}`] : []),
    ...finished.map((call) => `${resultOf(call)?.isError ? 'Failed' : 'Done'}: ${describe(call)}`),
    ...pending.map((call) => `Pending: ${describe(call)}`),
  ]
    .map(oneLine)
    .join('\n');
}

function blocksOf({ content = [] }: Message): Block[] {
  return typeof content === 'string' ? [{ type: 'text', text: content }] : content;
}

function textOf(message: Message | undefined): string {
  return (message ? blocksOf(message) : []).flatMap(({ text }) => text ?? []).join(' ');
}

function describe({ name, arguments: input }: Block): string {
  return `${name} ${input?.command ?? input?.path ?? ''}`;
}

function oneLine(text: string): string {
  const line = text.replace(/[\s\p{Cc}]+/gu, ' ').trim();
  return line.length > LINE_LIMIT ? `${line.slice(0, LINE_LIMIT)}…` : line;
}

import * as z from 'zod/mini';
import type { Facts, Report, SessionEvent } from '../events.ts';
import { loose, text } from '../payloads.ts';
import { isSideConversation, readLastTurn } from './rollout.ts';

const payloadSchema = z.lazy(() =>
  z.object({
    session_id: z.string(),
    hook_event_name: z.string(),
    transcript_path: text,
    cwd: text,
    turn_id: text,
    agent_id: text,
    agent_type: text,
    model: text,
    permission_mode: text,
    source: text,
    trigger: text,
    prompt: text,
    tool_name: text,
    tool_input: loose(z.object({ command: text })),
  }),
);

type Payload = z.infer<typeof payloadSchema>;

export function readHook(raw: unknown): Report | undefined {
  const payload = payloadSchema.safeParse(raw).data;
  if (payload?.transcript_path && isSideConversation(payload.transcript_path)) return undefined;
  const event = payload && eventOf(payload);
  return event && { session: payload.session_id, event, facts: factsOf(payload) };
}

function eventOf(payload: Payload): SessionEvent | undefined {
  const subagent = payload.agent_id;
  const scope = { turn: payload.turn_id, subagent };
  // `/compact` is a turn of its own, and an automatic compaction is part of another.
  const byHand = payload.trigger === 'manual';
  switch (payload.hook_event_name) {
    case 'SessionStart':
      return { type: payload.source === 'compact' || subagent ? 'noted' : 'opened' };
    case 'UserPromptSubmit':
      return {
        type: 'prompted',
        ...scope,
        skill: /^\$(?:agent-dashboard:)?([\w:-]+)/.exec(payload.prompt ?? '')?.[1],
      };
    // Outside plan mode Codex refuses `request_user_input`, so only the screen can tell that a question is open.
    case 'PreToolUse':
      return { type: 'tool_started', ...scope, call: describeCall(payload) };
    case 'PostToolUse':
      return { type: 'tool_finished', ...scope, call: describeCall(payload) };
    case 'PermissionRequest':
      return { type: 'asked', ...scope, dialog: 'permission', call: describeCall(payload) };
    case 'SubagentStart':
      return subagent ? { type: 'subagent_started', subagent, name: payload.agent_type } : undefined;
    case 'SubagentStop':
      return subagent ? { type: 'subagent_stopped', subagent } : undefined;
    case 'PreCompact':
      return byHand ? { type: 'prompted', ...scope, unasked: true } : { type: 'noted' };
    case 'PostCompact':
      return byHand ? { type: 'turn_ended', ...scope, outcome: 'finished' } : { type: 'noted' };
    case 'Stop':
      return endOfTurn(payload);
    case 'Interrupt':
      return { type: 'turn_ended', ...scope, outcome: 'interrupted' };
    case 'SessionEnd':
      // It also comes a minute after `/new`, for the conversation that was left.
      return subagent ? undefined : { type: 'ended', how: 'exit', unconfirmed: true };
    default:
      return undefined;
  }
}

/** Plan review opens after Stop with no event of its own, and the turn must not look finished meanwhile. */
function endOfTurn({ turn_id: turn, agent_id: subagent, transcript_path }: Payload): SessionEvent {
  const last = transcript_path && !subagent ? readLastTurn(transcript_path) : undefined;
  if (last?.plan && last.id === turn)
    return { type: 'asked', turn, dialog: 'plan', call: 'plan', reason: last.plan };
  return {
    type: 'turn_ended',
    turn,
    subagent,
    outcome: 'finished',
    background: [...(last?.subagents ?? [])],
  };
}

function describeCall({ tool_name: tool = 'tool', tool_input: input, cwd }: Payload): string {
  const subject = tool === 'apply_patch' ? patchedFiles(input?.command ?? '', cwd) : input?.command;
  return subject ? `${tool}: ${subject}` : tool;
}

function patchedFiles(patch: string, cwd: string | undefined): string {
  const headers = [...patch.matchAll(/^\*\*\* (?:Add|Update|Delete) File: (.+)/gm)];
  return headers.map(([, file]) => file?.replace(`${cwd}/`, '')).join(', ');
}

function factsOf(payload: Payload): Facts {
  // A subagent's events name its own rollout.
  if (payload.agent_id) return {};
  const { cwd, tool_name, transcript_path, model, permission_mode, prompt } = payload;
  return {
    directory: tool_name ? undefined : cwd,
    conversation: transcript_path,
    model,
    permission_mode,
    title: prompt ? { text: prompt.replace(/^\$\S+\s+(?=\S)/, ''), source: 'prompt' } : undefined,
  };
}

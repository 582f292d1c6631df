import * as z from 'zod/mini';
import type { Facts, Report, SessionEvent } from '../events.ts';
import { loose, text } from '../payloads.ts';

const payloadSchema = z.lazy(() =>
  z.object({
    session_id: z.string(),
    hook_event_name: z.string(),
    transcript_path: text,
    cwd: text,
    prompt_id: text,
    agent_id: text,
    agent_type: text,
    model: text,
    permission_mode: text,
    session_title: text,
    source: text,
    reason: text,
    prompt: text,
    error: text,
    last_assistant_message: text,
    tool_name: text,
    tool_input: loose(
      z.object({
        command: text,
        file_path: text,
        url: text,
        pattern: text,
        description: text,
        plan: text,
        timeout: loose(z.number()),
        questions: loose(z.array(z.object({ question: z.string() }))),
      }),
    ),
    tool_response: loose(
      z.object({ backgroundTaskId: text, backgroundedToDeliverMessage: loose(z.boolean()) }),
    ),
    duration_ms: loose(z.number()),
    background_tasks: loose(z.array(z.object({ id: z.string() }))),
  }),
);

type Payload = z.infer<typeof payloadSchema>;

export function readHook(raw: unknown): Report | undefined {
  const payload = payloadSchema.safeParse(raw).data;
  const event = payload && eventOf(payload);
  return event && { session: payload.session_id, event, facts: factsOf(payload) };
}

function eventOf(payload: Payload): SessionEvent | undefined {
  const subagent = payload.agent_id;
  const scope = { turn: payload.prompt_id, subagent };
  switch (payload.hook_event_name) {
    case 'SessionStart':
      return { type: payload.source === 'compact' ? 'noted' : 'opened' };
    case 'UserPromptSubmit':
      return {
        type: 'prompted',
        ...scope,
        skill: /^ ?\/(?:agent-dashboard:)?([\w:-]+)/.exec(payload.prompt ?? '')?.[1],
        unasked: isNotification(payload.prompt) || undefined,
        stopped: (isNotification(payload.prompt) && STOPPED.test(payload.prompt ?? '')) || undefined,
      };
    case 'PreToolUse':
      return { type: 'tool_started', ...scope, call: describeCall(payload) };
    case 'PostToolUse':
    case 'PostToolUseFailure':
      return {
        type: 'tool_finished',
        ...scope,
        call: describeCall(payload),
        background: leftRunning(payload),
      };
    case 'PermissionRequest':
      return { type: 'asked', ...scope, call: describeCall(payload), ...dialogOf(payload) };
    case 'SubagentStart':
      return subagent ? { type: 'subagent_started', subagent, name: payload.agent_type } : undefined;
    case 'SubagentStop':
      return subagent ? { type: 'subagent_stopped', subagent } : undefined;
    case 'Stop': {
      const background = payload.background_tasks?.map(({ id }) => id);
      return { type: 'turn_ended', ...scope, outcome: 'finished', background };
    }
    case 'StopFailure':
      return {
        type: 'failed',
        ...scope,
        reason: payload.last_assistant_message ?? payload.error ?? 'API error',
      };
    case 'SessionEnd':
      return { type: 'ended', how: endingOf(payload.reason) };
    default:
      return undefined;
  }
}

/** Claude Code prompts itself when work in the background ends. */
const isNotification = (prompt = ''): boolean => prompt.startsWith('<task-notification>');

const STOPPED = /^<status>killed<\/status>\n<summary>.* stopped by (the )?user/m;

const COMMAND_TIMEOUT_MS = 120_000;

/** To answer a message that comes in mid-turn, it stops waiting for its command. */
function leftRunning({
  tool_input,
  tool_response,
  duration_ms = 0,
}: Payload): { awaitedMs: number } | undefined {
  if (!tool_response?.backgroundTaskId) return undefined;
  const remainingMs = (tool_input?.timeout ?? COMMAND_TIMEOUT_MS) - duration_ms;
  return { awaitedMs: tool_response.backgroundedToDeliverMessage ? remainingMs : 0 };
}

function endingOf(reason: string | undefined): 'replaced' | 'hangup' | 'exit' {
  if (reason === 'clear' || reason === 'resume') return 'replaced';
  return reason === 'other' ? 'hangup' : 'exit';
}

function describeCall({ tool_name: tool = 'tool', tool_input: input, cwd }: Payload): string {
  const file = input?.file_path?.replace(`${cwd}/`, '');
  const subject = input?.command ?? file ?? input?.url ?? input?.pattern ?? input?.description;
  return subject ? `${tool}: ${subject}` : tool;
}

function dialogOf({ tool_name, tool_input }: Payload): {
  dialog: 'permission' | 'plan' | 'question';
  reason?: string;
} {
  if (tool_name === 'AskUserQuestion')
    return { dialog: 'question', reason: tool_input?.questions?.[0]?.question };
  if (tool_name !== 'ExitPlanMode') return { dialog: 'permission' };
  return { dialog: 'plan', reason: /^[#\s]*(.+)/.exec(tool_input?.plan ?? '')?.[1] ?? 'review the plan' };
}

function factsOf(payload: Payload): Facts {
  if (payload.agent_id) return {};
  const { cwd, transcript_path, model, permission_mode } = payload;
  return { directory: cwd, conversation: transcript_path, model, permission_mode, title: titleOf(payload) };
}

function titleOf({ session_title, prompt }: Payload): Facts['title'] {
  if (session_title) return { text: session_title, source: 'agent' };
  if (!prompt || isNotification(prompt)) return undefined;
  return { text: prompt.replace(/^ ?\/\S+\s+(?=\S)|<\/?pasted_content[^>]*>/g, ''), source: 'prompt' };
}

import { basename } from 'node:path';
import * as z from 'zod/mini';
import { type Asked, askedBy } from '../dialogs.ts';
import type { Facts, Report, SessionEvent } from '../events.ts';
import { loose, text } from '../payloads.ts';

const payloadSchema = z.lazy(() =>
  z.object({
    session_id: z.string(),
    hook_event_name: z.string(),
    transcript_path: text,
    cwd: text,
    source: text,
    reason: text,
    prompt: text,
    prompt_response: text,
    notification_type: text,
    details: loose(z.object({ type: text, title: text, command: text, fileName: text, fileDiff: text })),
    tool_name: text,
    tool_input: loose(
      z.object({
        command: text,
        file_path: text,
        agent_name: text,
        questions: loose(z.array(z.object({ question: z.string() }))),
      }),
    ),
    tool_response: loose(z.object({ llmContent: text })),
  }),
);

type Payload = z.infer<typeof payloadSchema>;

const ASK = 'ask_user';
const PLAN = 'exit_plan_mode';
const DELEGATE = 'invoke_agent';
const EDITS = ['write_file', 'replace'];
const CANCELLED = 'Command was cancelled by user';
const NO_REPLY = '[no response text]';

export function readHook(raw: unknown): Report | undefined {
  const payload = payloadSchema.safeParse(raw).data;
  const event = payload && eventOf(payload);
  return event && { session: payload.session_id, event, facts: factsOf(payload) };
}

export function readRequest(raw: unknown): Asked | undefined {
  const { title = 'tool', command, fileDiff: diff } = payloadSchema.safeParse(raw).data?.details ?? {};
  return command || diff ? askedBy(title, { command, diff }) : undefined;
}

function eventOf(payload: Payload): SessionEvent | undefined {
  const { tool_name: tool, tool_input: input } = payload;
  const subagent = tool === DELEGATE ? input?.agent_name : undefined;
  switch (payload.hook_event_name) {
    case 'SessionStart':
      return { type: 'opened' };
    case 'BeforeAgent':
      return { type: 'prompted' };
    case 'BeforeTool':
      if (subagent) return { type: 'subagent_started', subagent, name: subagent };
      // The notification that follows does not say what the question is.
      if (tool === ASK)
        return {
          type: 'asked',
          dialog: 'question',
          call: ASK,
          reason: input?.questions?.map(({ question }) => question).join(' '),
        };
      return { type: 'tool_started', call: describeCall(payload) };
    case 'AfterTool':
      if (payload.tool_response?.llmContent?.startsWith(CANCELLED))
        return { type: 'turn_ended', outcome: 'interrupted' };
      return subagent
        ? { type: 'subagent_stopped', subagent }
        : { type: 'tool_finished', call: describeCall(payload) };
    case 'Notification':
      return payload.notification_type === 'ToolPermission' ? dialogOf(payload) : undefined;
    case 'AfterAgent':
      // A failed request ends this way too, and only the screen says that it failed.
      if (payload.prompt_response === NO_REPLY) return { type: 'noted' };
      return { type: 'turn_ended', outcome: 'finished' };
    case 'SessionEnd':
      return { type: 'ended', how: payload.reason === 'clear' ? 'replaced' : 'exit' };
    default:
      return undefined;
  }
}

function describeCall({ tool_name: tool = 'tool', tool_input: input }: Payload): string {
  if (tool === 'run_shell_command') return `Shell: ${input?.command}`;
  return EDITS.includes(tool) ? `Edit: ${basename(input?.file_path ?? '')}` : tool;
}

/** A notification does not name its tool, so the call is described again from what it does say. */
function dialogOf({ details = {} }: Payload): SessionEvent {
  const { type, title = 'tool', command, fileName } = details;
  if (type === ASK) return { type: 'asked', dialog: 'question', call: ASK };
  if (type === PLAN) return { type: 'asked', dialog: 'plan', call: PLAN, reason: 'review the plan' };
  const call = (command && `Shell: ${command}`) || (fileName && `Edit: ${basename(fileName)}`) || title;
  return { type: 'asked', dialog: 'permission', call };
}

function factsOf(payload: Payload): Facts {
  const { cwd, source, transcript_path, prompt } = payload;
  return {
    directory: cwd,
    // At the start of a resumed session, the path is not the one that Gemini CLI goes on to use.
    conversation: source === 'resume' ? undefined : transcript_path || undefined,
    permission_mode: modeAfterPlan(payload),
    title: prompt ? { text: prompt, source: 'prompt' } : undefined,
  };
}

/** No payload has the mode, but an approved plan names the one that follows it. */
function modeAfterPlan({ tool_name, tool_response }: Payload): string | undefined {
  if (tool_name !== PLAN) return undefined;
  const mode = /^Plan approved\. Switching to ([\w-]+) mode/.exec(tool_response?.llmContent ?? '')?.[1];
  return mode?.toLowerCase().replace('-', '_');
}

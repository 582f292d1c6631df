import { randomUUID } from 'node:crypto';
import { fileURLToPath } from 'node:url';
import type { Context, Handler, Pi } from './api.ts';
import { claimRole, DIALOG_GONE, Hook, type Order, takeOrders } from './link.ts';
import { peek } from './peek.ts';

const PASSED_ON = ['before_agent_start', 'agent_start', 'session_info_changed', 'model_select'];
const REJECTED = 'The user rejected this command.';

function sessionOf({ sessionManager: manager, cwd, model }: Context) {
  const name = manager.getSessionName();
  return { session: manager.getSessionId(), file: manager.getSessionFile(), name, cwd, model: model?.id };
}

export default function agentDashboard(pi: Pi): void {
  const hook = new Hook(fileURLToPath(new URL('hook.sh', import.meta.url)), 'pi');
  let release: (() => void) | undefined;
  let stopOrders: (() => void) | undefined;
  let failure: string | undefined;
  /** The gate's own dialog. Settling it with no objection approves the command. */
  let dialog: { request: string; settle(objection?: string): void } | undefined;

  const report = (context: Context, fields: object) => hook.report({ ...fields, ...sessionOf(context) });

  function on(name: string, handler: Handler): void {
    pi.on(name, async (event, context) => {
      try {
        if (name === 'session_start') release ??= claimRole('pi');
        return release && (await handler(event, context));
      } catch {
        // pi blocks a tool whose handler throws.
        return undefined;
      }
    });
  }

  function obey(order: Order & { session: string }, context: Context): void {
    if (order.session !== sessionOf(context).session)
      throw new Error('pi has moved to another conversation.');
    if (order.action === 'send') {
      pi.sendUserMessage(order.text, { deliverAs: 'followUp', expandPromptTemplates: true });
    } else if (order.action === 'interrupt') {
      context.abort();
      dialog?.settle(REJECTED);
    } else if (!dialog || dialog.request !== order.request) throw new Error(DIALOG_GONE);
    else if (order.action === 'approve') dialog.settle();
    else if (order.action === 'reject') dialog.settle(`${REJECTED} ${order.reason ?? ''}`.trim());
    else throw new Error('That dialog takes only yes or no.');
  }

  /** Waits for the user, in the pane or through ad, and returns their objection if they have one. */
  async function ask(context: Context, command: string, reason: string): Promise<string | undefined> {
    const request = randomUUID();
    const dismissal = new AbortController();
    const whole = JSON.stringify({ tool_name: 'bash', tool_input: { command, reason } });
    report(context, { type: 'ui_prompt_start', kind: 'confirm', title: `bash: ${command}`, request, whole });
    const objection = await new Promise<string | undefined>((settle) => {
      dialog = { request, settle };
      context.ui.confirm(reason, command, { signal: dismissal.signal }).then(
        (approved) => settle(approved ? undefined : REJECTED),
        () => settle(reason),
      );
    }).catch(() => reason);
    dialog = undefined;
    dismissal.abort();
    return objection;
  }

  on('session_start', ({ type }, context) => {
    // Only the copy that acts gets here. pi would number a command that two copies registered.
    pi.registerCommand('peek', peek);
    stopOrders ??= takeOrders((order) => obey(order, context));
    report(context, { type });
  });

  for (const name of PASSED_ON) on(name, ({ type, prompt }, context) => report(context, { type, prompt }));

  // pi retries by itself, so only the last run's error counts.
  on('agent_end', ({ messages }) => {
    const last = messages?.at(-1);
    failure = last?.stopReason === 'error' ? (last.errorMessage ?? 'API error') : undefined;
  });
  on('agent_settled', ({ type, aborted }, context) => report(context, { type, aborted, failure }));

  on('ui_prompt_start', ({ type, kind, title }, context) => {
    // A custom view between turns is something that the user opened.
    if (!dialog && !(kind === 'custom' && context.isIdle())) report(context, { type, kind, title });
  });
  on('ui_prompt_end', ({ type }, context) => report(context, { type }));

  on('tool_call', async ({ type, toolName, input }, context) => {
    const command = input?.command;
    if (toolName !== 'bash' || typeof command !== 'string') return undefined;
    const {
      decision,
      reason = 'ad stopped this command.',
      warning,
    } = await hook.gate({ type, command, ...sessionOf(context) });
    if (warning) context.ui.notify(warning, 'warning');
    if (!decision) return undefined;
    const objection = decision === 'ask' && context.hasUI ? await ask(context, command, reason) : reason;
    return objection === undefined ? undefined : { block: true, reason: objection };
  });

  on('session_shutdown', async ({ type, reason }, context) => {
    stopOrders?.();
    release?.();
    stopOrders = release = undefined;
    report(context, { type, reason });
    await hook.flush();
  });
}

import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { type BusEvent, type ChatMessage, type PluginInput, serverOf } from './api.ts';
import { claimRole, Hook, takeOrders } from './link.ts';
import { obey } from './orders.ts';
import { Tracker } from './tracker.ts';

// OpenCode calls every export of this file as a plugin.
export async function AgentDashboard(input: PluginInput): Promise<object> {
  const { directory } = input;
  const release = claimRole(`opencode:${directory}`);
  if (!release) return {};

  const hook = new Hook(fileURLToPath(new URL('hook.sh', import.meta.url)), 'opencode');
  const server = serverOf(input);
  const tracker = new Tracker(server, (payload) => hook.report({ ...payload, cwd: directory }));
  const stopOrders = takeOrders((order) => obey(order, tracker, server));
  // The shell that is left in the pane keeps these variables, but not AD_LAUNCH.
  const launch: NodeJS.ProcessEnv = process.env.AD_LAUNCH ? process.env : {};
  // A reopened session fires no event until it is prompted.
  if (launch.AD_OPENCODE_SESSION) tracker.open(launch.AD_OPENCODE_SESSION);

  // Never awaited by OpenCode, which would slow it down.
  let queue = Promise.resolve();
  const inOrder = (step: () => Promise<void>) => {
    queue = queue.then(step).catch(() => {});
  };

  return {
    event: async ({ event }: { event: BusEvent }) => inOrder(() => tracker.onEvent(event)),

    'chat.message': async ({ sessionID }: { sessionID: string }, output: ChatMessage) => {
      const model = output.message?.model;
      const planning = output.message?.agent === 'plan';
      const variant = (planning && launch.AD_OPENCODE_PLAN_VARIANT) || launch.AD_OPENCODE_VARIANT;
      if (model && variant) model.variant ??= variant;
      inOrder(() => tracker.onMessage(sessionID, output));
    },

    // An OpenCode that this one starts must not take itself for the reopened session.
    'shell.env': async (_: unknown, output: { env: Record<string, string> }) => {
      output.env = {
        ...output.env,
        AD_OPENCODE_SESSION: '',
        AD_OPENCODE_VARIANT: '',
        AD_OPENCODE_PLAN_VARIANT: '',
      };
    },

    'tool.execute.before': async (
      { tool, sessionID }: { tool: string; sessionID: string },
      { args }: { args?: { command?: unknown; workdir?: unknown } },
    ) => {
      if (tool !== 'bash' || typeof args?.command !== 'string') return;
      const { session } = await tracker.addressOf(sessionID);
      const cwd = resolve(directory, typeof args.workdir === 'string' ? args.workdir : '.');
      const { decision, reason, warning } = await hook.gate({
        type: 'gate',
        command: args.command,
        session,
        cwd,
      });
      if (warning)
        server('post', '/tui/show-toast', { message: warning, variant: 'warning' }).catch(() => {});
      // Throwing is how a plugin refuses a tool. The model gets the message.
      if (decision) throw new Error(reason);
    },

    dispose: async () => {
      stopOrders?.();
      release();
      if (tracker.current) hook.report({ type: 'dispose', session: tracker.current });
      await hook.flush();
    },
  };
}

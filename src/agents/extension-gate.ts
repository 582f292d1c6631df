import * as z from 'zod/mini';
import type { Gatekeeper } from './adapter.ts';
import { text } from './payloads.ts';

const callSchema = z.lazy(() => z.object({ session: z.string(), command: z.string(), cwd: text }));

/** For an agent that runs code of ours, which asks in our own terms and takes the answer as it stands. */
export function extensionGate({ canAsk }: { canAsk: boolean }): Gatekeeper {
  return {
    canAsk,
    read(raw) {
      const call = callSchema.safeParse(raw).data;
      return call && { about: 'command', command: call.command, session: call.session, directory: call.cwd };
    },
    answer: (answer) => answer,
  };
}

import type { Adapter } from '../agents/adapter.ts';
import { customAdapter } from '../agents/custom/adapter.ts';
import { adapterNamed } from '../agents/registry.ts';
import { agentSchema } from '../config/agent-schema.ts';
import type { Session } from './record.ts';

/** A session of an agent of the user's own carries its definition, which may have come from a repository. */
export function adapterOf({ agent, launch }: Session): Adapter | undefined {
  if (!agent) return undefined;
  const definition = launch?.definition && agentSchema.safeParse(launch.definition).data;
  return definition ? customAdapter(agent, definition) : adapterNamed(agent);
}

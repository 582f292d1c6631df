import * as z from 'zod/mini';
import { sessionFileSchema } from '../../src/sessions/record.ts';
import { json } from './parts.ts';
import { settingsJsonSchema } from './settings-schema.ts';

export function files(): Record<string, string> {
  return {
    'schema/agent-state.schema.json': json({
      title: 'A session of agent-dashboard',
      ...z.toJSONSchema(sessionFileSchema, { io: 'input', target: 'draft-7' }),
    }),
    'schema/settings.schema.json': json(settingsJsonSchema()),
  };
}

import { pathToFileURL } from 'node:url';
import * as z from 'zod/mini';
import { Failure } from '../../errors.ts';
import { assetPath } from '../../store/installed-assets.ts';
import { parseJsonWithComments } from '../../text/json.ts';

const configSchema = z.lazy(() => z.looseObject({ plugin: z.optional(z.array(z.unknown())) }));

/** The user's own inline configuration, which may be JSONC, with our plugin added. */
export function configWithPlugin(own: string | undefined): string {
  const plugin = pathToFileURL(assetPath('adapters', 'opencode', 'index.ts')).href;
  try {
    const config = configSchema.parse(parseJsonWithComments(own ?? ''));
    return JSON.stringify({ ...config, plugin: [...new Set([...(config.plugin ?? []), plugin])] });
  } catch (cause) {
    throw new Failure("OPENCODE_CONFIG_CONTENT cannot be read, so ad's plugin cannot be added to it.", {
      hint: 'Make it a JSON object, or start OpenCode unmodified with AD_NO_AGENT_HOOK=1',
      cause,
    });
  }
}

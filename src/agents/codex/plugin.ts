import { dirname, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { parse } from 'smol-toml';
import * as z from 'zod/mini';
import { version } from '../../../package.json';
import { Failure } from '../../errors.ts';
import { asText } from '../../host/bytes.ts';
import { readText, realPath } from '../../host/files.ts';
import { assetPath } from '../../store/installed-assets.ts';
import type { ManagedPlugin } from '../plugin.ts';
import { PLUGIN_NAME } from '../skills.ts';
import { configFile, skillLeftovers } from './skills.ts';

const ID = `${PLUGIN_NAME}@${PLUGIN_NAME}`;
/** Our tables, each with its settings and the empty line before it. The last kind holds the review of a hook. */
const OUR_TABLES = new RegExp(
  `(^\\r?\\n)?^\\[(marketplaces\\.${PLUGIN_NAME}|plugins\\."${ID}"|hooks\\.state\\."${ID}:.*")\\]\\r?(\\n\\w+ *=.*\\r?)*\\n?`,
  'gm',
);
/** Codex writes this heading with the first review. */
const EMPTY_REVIEWS = /(^\r?\n)?^\[hooks\.state\]\r?\n(?=(\s*#.*)*\s*(\[(?!hooks\.state\.)|(?![\s\S])))/m;

const ourPart = z.object({
  marketplaces: z.object({ [PLUGIN_NAME]: z.object({ source: z.string() }) }),
});

const cache = (file: string): string => join(dirname(file), 'plugins', 'cache', PLUGIN_NAME);

export const plugin: ManagedPlugin = {
  folder: 'codex',
  caveat:
    'Codex asks you to review the hooks at its next start. Start it with --no-daemon, or ad cannot find its pane.',
  settingsFile: configFile,
  commands: () => [
    ['plugin', 'marketplace', 'add', assetPath()],
    ['plugin', 'add', ID],
  ],
  cache,
  copy: (file) => join(cache(file), PLUGIN_NAME, version),
  scratch: (file) =>
    ['.tmp/marketplaces', 'tmp/arg0', `tmp/arg0-${process.platform}`].map((path) =>
      join(dirname(file), path),
    ),
  leftIn: skillLeftovers,

  installedBy(file) {
    const text = readText(file) ?? '';
    if (!text.includes(PLUGIN_NAME)) return undefined;
    const source = ourPart.safeParse(parse(text)).data?.marketplaces[PLUGIN_NAME].source;
    if (source === undefined) return undefined;
    return realPath(source) === realPath(assetPath()) ? 'setup' : 'hand';
  },

  without(settings) {
    const rest = settings.replace(OUR_TABLES, '');
    const tidied = settings.includes(`[hooks.state."${ID}:`) ? rest.replace(EMPTY_REVIEWS, '') : rest;
    const [before, after] = [settings, tidied].map((bytes) => valuesIn(parse(asText(bytes))));
    if (isDeepStrictEqual(before?.filter(isTheirs), after)) return tidied;
    throw new Failure("Codex's config.toml names the plugin in a form that ad did not write.", {
      hint: `Run: codex plugin remove ${ID} && codex plugin marketplace remove ${PLUGIN_NAME}`,
    });
  },
};

type Value = { keys: string[]; value: unknown };

function valuesIn(value: unknown, keys: string[] = []): Value[] {
  if (typeof value !== 'object' || value === null || value instanceof Date) return [{ keys, value }];
  return Object.entries(value).flatMap(([key, inner]) => valuesIn(inner, [...keys, key]));
}

function isTheirs({ keys }: Value): boolean {
  const path = keys.join('\0');
  const ours = [`marketplaces\0${PLUGIN_NAME}\0`, `plugins\0${ID}\0`, `hooks\0state\0${ID}:`];
  return !ours.some((start) => path.startsWith(start));
}

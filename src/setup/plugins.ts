import { chmodSync, mkdirSync, rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Adapter } from '../agents/adapter.ts';
import { locate } from '../agents/choose.ts';
import type { LinkedPlugin, ManagedPlugin, Plugin } from '../agents/plugin.ts';
import { ADAPTERS } from '../agents/registry.ts';
import { rememberOriginal, restoreOriginal } from '../config/install-manifest.ts';
import type { Settings } from '../config/schema.ts';
import { Failure } from '../errors.ts';
import { readBytes, rewriteBytes } from '../host/bytes.ts';
import { homeFolder } from '../host/caller.ts';
import { homeWord } from '../host/home.ts';
import { shipped } from '../host/installation.ts';
import { capture } from '../host/run.ts';
import { requireWritable } from '../host/writable.ts';
import { shellLine } from '../text/shell.ts';
import type { Change, SetupState, Subject } from './changes.ts';
import { hasLauncher, isCopyOf, isShared } from './copies.ts';
import { linkChange } from './link.ts';
import type { Part } from './part.ts';

const COMMAND_TIMEOUT_MS = 60_000;

export function pluginParts(settings: Settings): Part[] {
  return ADAPTERS.flatMap((adapter) => {
    const { plugin } = adapter;
    return plugin ? partFor(adapter, plugin, locate(adapter, settings)?.program) : [];
  });
}

function partFor({ name, label, command }: Adapter, plugin: Plugin, program: string | undefined): Part {
  const place = 'link' in plugin ? plugin.link : plugin.settingsFile;
  return {
    id: `plugin-${name}`,
    title: `The plugin for ${label}`,
    place: async () => program && place(),
    usualPlaces: () => [place()],
    at: (subject) => ({
      ...('link' in plugin ? linked(subject, plugin) : managed(subject, plugin, program ?? command)),
      caveat: plugin.caveat,
    }),
  };
}

function linked(subject: Subject, plugin: LinkedPlugin): Change {
  return linkChange(subject, {
    to: join('adapters', plugin.folder, plugin.entry ?? ''),
    isBacked: hasLauncher() && isShared('adapters', plugin.folder),
    isInstalledByHand: plugin.isInstalledByHand?.(),
  });
}

function managed(subject: Subject, plugin: ManagedPlugin, program: string): Change {
  const { id, path } = subject;
  const installer = plugin.installedBy(path);
  const cache = plugin.cache(path);
  const folders = [cache, ...plugin.scratch(path)];

  function status(): SetupState {
    if (installer !== 'setup') return installer ? 'by-hand' : 'missing';
    const isCurrent = isCopyOf(shipped('adapters', plugin.folder), plugin.copy(path));
    return isCurrent && hasLauncher() ? 'in-place' : 'outdated';
  }

  return {
    ...subject,
    status: status(),
    apply: {
      actions: [
        ...plugin.commands().map((args) => `Run: ${shellLine([program, ...args])}`),
        `That names the plugin in ${homeWord(path)}, and copies it to ${homeWord(cache)}`,
      ],
      async run() {
        requireWritable(path, 'Make it writable, then run: ad setup');
        rememberOriginal(id, path);
        for (const folder of folders) rememberOriginal(`${id}-folder`, folder);
        mkdirSync(dirname(path), { recursive: true });
        const before = statSync(path, { throwIfNoEntry: false });
        for (const args of plugin.commands()) await runAgent(program, args);
        // The commands write a new file, with a mode of their own.
        if (before) chmodSync(path, before.mode);
      },
    },
    // The agent's own commands would leave its review of our hooks behind, and the agent may be gone.
    takeBack: {
      actions:
        installer === 'setup'
          ? [
              `Remove from ${homeWord(path)}: the marketplace, the plugin and the review of its hooks`,
              `Remove ${homeWord(cache)}`,
            ]
          : [],
      async run() {
        requireWritable(path, 'Make it writable, then run: ad uninstall');
        rewriteBytes(path, plugin.without(readBytes(path) ?? ''));
        rmSync(cache, { recursive: true, force: true });
        for (const each of [...folders, path]) restoreOriginal(each);
      },
    },
  };
}

async function runAgent(program: string, args: string[]): Promise<void> {
  const { code, stdout, stderr } = await capture(program, args, {
    cwd: homeFolder(),
    timeout: COMMAND_TIMEOUT_MS,
  });
  if (code === 0) return;
  throw new Failure(`${shellLine([program, ...args])} failed.`, {
    details: (stderr || stdout).trim().split('\n'),
    hint: 'Mend that, then run: ad setup',
  });
}

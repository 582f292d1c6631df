import { assetPath } from '../../store/installed-assets.ts';

/** Seconds that each hook may take. Codex allows the last two no more than 3. */
export const TIMEOUTS = {
  SessionStart: 10,
  UserPromptSubmit: 10,
  PreToolUse: 60,
  PermissionRequest: 10,
  PostToolUse: 10,
  PreCompact: 10,
  PostCompact: 10,
  SubagentStart: 10,
  SubagentStop: 10,
  Stop: 10,
  Interrupt: 3,
  SessionEnd: 3,
};

export const hookMode = (event: string): string => (event === 'PreToolUse' ? 'gate' : 'report');

/** The script's path travels in a variable, so that the trusted text is the same in every installation. */
export function hookEnvironment(): Record<string, string> {
  return { AD_HOOK_SCRIPT: assetPath('shell', 'hook.sh') };
}

/** Adds our hooks for one launch, and trusts those alone. */
export function hookFlags(): string[] {
  const hooks = Object.entries(TIMEOUTS).map(([event, timeout]) => {
    // Codex runs this in the user's shell, whichever that is. After `exec`, the script's parent is Codex.
    const command = `exec /bin/sh "$AD_HOOK_SCRIPT" codex "" ${hookMode(event)}`;
    const name = event.replace(/\B[A-Z]/g, '_$&').toLowerCase();
    return {
      setting: `hooks.${event}=[{hooks=[{type="command",command='${command}',timeout=${timeout}}]}]`,
      trust: `"/<session-flags>/config.toml:${name}:0:0"={trusted_hash="${trustHash(name, command, timeout)}"}`,
    };
  });
  const state = `hooks.state={${hooks.map(({ trust }) => trust).join(',')}}`;
  return [...hooks.map(({ setting }) => setting), state].flatMap((setting) => ['-c', setting]);
}

/** Codex hashes exactly this JSON, with its keys sorted. */
function trustHash(event_name: string, command: string, timeout: number): string {
  const { createHash } = process.getBuiltinModule('node:crypto');
  const identity = { event_name, hooks: [{ async: false, command, timeout, type: 'command' }] };
  return `sha256:${createHash('sha256').update(JSON.stringify(identity)).digest('hex')}`;
}

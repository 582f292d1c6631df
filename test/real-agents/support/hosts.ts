import { join } from 'node:path';
import { shellWord } from '../../../src/text/shell.ts';
import { TestHost } from '../../support/sshd.ts';

/** A host that has the agents of `box`, with their settings, and whose profile points them at the same scripted model. */
export async function hostWithAgents(box, name, options) {
  const host = await TestHost.start(box, name, options);
  const trusted = join(host.home, '.ad-host');
  const script = `cp -RP "$0"/bin/claude "$0"/bin/codex bin; cp -R "$0"/home/.claude "$0"/home/.codex home; true`;
  await host.must('sh', ['-c', script, box.root], { cwd: host.root });
  const projects = { [trusted]: { hasTrustDialogAccepted: true } };
  host.write(join(host.home, '.claude.json'), JSON.stringify({ hasCompletedOnboarding: true, projects }));
  const exported = Object.entries(box.env)
    .filter(([variable]) => !(variable in host.env) && !variable.startsWith('TMUX'))
    .map(([variable, value]) => `export ${variable}=${shellWord(value.replace(box.root, host.root))}\n`);
  const profile = join(host.home, '.profile');
  host.write(profile, host.read(profile) + exported.join(''));
  return host;
}

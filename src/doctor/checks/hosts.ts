import { agentsOn } from '../../app/hosts/manage.ts';
import { hostsIn } from '../../hosts/host.ts';
import { about, type Finding, fine, note, warning } from '../finding.ts';

export async function checkHosts(): Promise<Finding | Finding[]> {
  const checks = hostsIn().map((host) =>
    about(host.name, async () => {
      const agents = await agentsOn(host);
      return agents.length > 0
        ? fine(`answers, and has ${agents.join(', ')}`)
        : warning('answers, but has no coding agent');
    }),
  );
  return checks.length > 0 ? Promise.all(checks) : note('there are none');
}

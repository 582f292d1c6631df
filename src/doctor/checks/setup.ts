import { existsSync } from 'node:fs';
import { applyChange, type Change, loadChanges } from '../../setup/changes.ts';
import { broken, type Finding, fine, note, warning } from '../finding.ts';

/** What the user never agreed to is only mentioned. What they did agree to is kept working. */
export async function checkSetup(): Promise<Finding[]> {
  const unreadable: Finding[] = [];
  const all = await loadChanges(
    (message) => message.startsWith('Skipped') && unreadable.push(warning(message)),
  );
  // The keys and the status line say more of the running server.
  const changes = all.filter(({ id }) => id !== 'tmux-server');
  const having = (...statuses: Change['status'][]) =>
    changes.filter(({ status }) => statuses.includes(status));
  const listed = (some: Change[]) => some.map(({ id }) => id).join(', ');
  const [made, missing] = [having('in-place', 'by-hand'), having('missing')];
  return [
    ...(made.length > 0 ? [fine(`in place: ${listed(made)}`)] : []),
    ...having('outdated').map(judgeOutdated),
    ...unreadable,
    ...(missing.length > 0
      ? [note(`optional, and not set up: ${listed(missing)}`, { mend: 'ad setup' })]
      : []),
  ];
}

function judgeOutdated(change: Change): Finding {
  const { id, path } = change;
  const repair = { did: `renewed ${path}`, run: () => applyChange(change) };
  const finding = existsSync(path)
    ? warning(`${path} is out of date`, { repair })
    : broken(`${path} leads nowhere`, { repair });
  return { subject: id, ...finding };
}

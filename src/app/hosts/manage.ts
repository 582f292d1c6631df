import * as z from 'zod/mini';
import { loadUserSettings } from '../../config/load.ts';
import { Cancelled, Failure, Misuse } from '../../errors.ts';
import { callOn } from '../../hosts/call.ts';
import {
  folderOn,
  forgetReach,
  type Host,
  hostsIn,
  isHostName,
  loadReach,
  requireHost,
  routeTo,
} from '../../hosts/host.ts';
import { install } from '../../hosts/install.ts';
import { writeHost } from '../../hosts/settings-file.ts';
import { tellWatcher } from '../../sessions/inbox/wake.ts';
import { connect } from '../../ssh/connection.ts';
import { refreshAssets } from '../../store/installed-assets.ts';
import { ensureLauncher } from '../../store/launcher.ts';
import { step } from '../../tasks/progress.ts';
import { loadQueued } from '../../tasks/queue/record.ts';
import { loadTasks, type Task } from '../../tasks/record.ts';
import { abridge, oneLine } from '../../text/plain.ts';
import { confirm, useCase } from '../context.ts';

const ERASING_MS = 120_000;

const text = z.nullable(z.string());
const listed = z.object({
  ...{ name: z.string(), destination: z.string(), online: z.boolean() },
  ...{ last_seen: text, version: text, problem: text },
});
const agentsSchema = z.array(z.string().check(z.regex(/^[\w-]{1,40}$/))).check(z.maxLength(50));

function describe({ name, destination }: Host, problem: string | null): z.infer<typeof listed> {
  const { last_seen = null, version = null } = loadReach(name) ?? {};
  return { name, destination, online: problem === null, last_seen, version, problem };
}

function tasksOn({ name }: Pick<Host, 'name'>): Task[] {
  return [...loadTasks(() => {}), ...loadQueued(() => {}).map(({ task }) => task)].filter(
    ({ host }) => host === name,
  );
}

/** The agents that are installed there. It also has a watcher try again that has been refused. */
export async function agentsOn(host: Host): Promise<string[]> {
  const agents = await callOn(host, 'agents', {}, agentsSchema);
  if (tasksOn(host).length > 0) tellWatcher();
  return agents;
}

/** Checks a machine, copies ad there, and names it in the user's settings. */
export const addHost = useCase(
  {
    input: z.object({ name: z.string(), destination: z.optional(z.string()), path: z.optional(z.string()) }),
    result: z.extend(listed, { agents: z.array(z.string()) }),
  },
  async (context, { name, ...given }) => {
    if (!isHostName(name))
      throw new Misuse(`"${oneLine(name)}" cannot be a host's name.`, {
        hint: 'Give a short one in small letters, other than "any" and "local", and then where it is: ad host add box me@box.example.com',
      });
    const before = loadUserSettings(context.progress.warn).hosts?.[name];
    const destination = given.destination ?? before?.destination ?? name;
    if (!/^[^\s-]\S*$/.test(destination))
      throw new Misuse(`"${oneLine(destination)}" is no destination that ssh would take.`);
    const path = given.path?.trim() || (given.path === undefined ? before?.path : undefined);
    const { path: _, ...kept } = before ?? {};
    const entry = { ...kept, destination, ...(path && { path }) };
    const [host] = hostsIn({ hosts: { [name]: entry } }) as [Host];
    const copying = step(`Check ${destination}, and copy ad there`, () =>
      install(host).then(() => agentsOn(host)),
    );
    await context.progress.steps([copying]);
    writeHost(name, entry);
    // No agent may ever start here, and a watcher that is killed is replaced through this.
    ensureLauncher();
    refreshAssets();
    return { ...describe(host, null), agents: copying.result };
  },
);

/** Tries each of them now. */
export const listHosts = useCase({ input: z.object({}), result: z.array(listed) }, ({ progress }) =>
  Promise.all(
    hostsIn(loadUserSettings(progress.warn)).map((host) =>
      agentsOn(host).then(
        () => describe(host, null),
        (error) => {
          if (!(error instanceof Failure)) throw error;
          return describe(host, [error.message, ...error.details].join(' '));
        },
      ),
    ),
  ),
);

/** Takes back all that was put on a host, and forgets it. */
export const removeHost = useCase(
  { input: z.object({ name: z.string() }), result: z.object({ name: z.string() }) },
  async (context, { name }) => {
    const host = requireHost(name);
    const details = abridge(tasksOn(host).map((task) => task.name));
    if (details.length > 0)
      throw new Failure(`${name} has tasks:`, {
        details,
        hint: 'Land or remove each, or bring it here: ad move <task> local',
      });
    const held = await callOn(host, 'holdings', {}, z.array(z.string())).catch((error) => {
      if (!(error instanceof Failure)) throw error;
      const hint = `If it is gone for good, delete [hosts.${name}] from your settings. Its files are in ~/${folderOn(host)}`;
      throw new Failure(error.message, { ...error, hint });
    });
    const warning = `${name} has work that has not landed: ${oneLine(abridge(held, 10).join(', '), 2000)}.`;
    if (held.length > 0 && !(await confirm(context, `${warning} Erase it?`)))
      throw context.prompts ? new Cancelled() : new Failure(warning, { hint: 'To erase it, add: --yes' });
    await callOn(host, 'retire', {}, z.unknown());
    const folder = `"$HOME/${folderOn(host)}"`;
    const script = `chmod -R u+w ${folder}; rm -rf ${folder} || exit; rmdir "$HOME/.ad-host" 2>/dev/null; exit 0`;
    const { code, stderr } = await connect(routeTo(host), script, () => {}, ERASING_MS).ended;
    if (code !== 0)
      context.progress.warn(`Not all of ~/${folderOn(host)} could be erased: ${oneLine(stderr)}`);
    writeHost(name, undefined);
    forgetReach(host);
    return { name };
  },
);

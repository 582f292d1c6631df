import { addHost, listHosts, removeHost } from '../../app/hosts/manage.ts';
import { move } from '../../app/hosts/move.ts';
import { Misuse } from '../../errors.ts';
import { age } from '../../text/age.ts';
import { fit } from '../../text/columns.ts';
import { oneLine } from '../../text/plain.ts';
import { carefully, type SharedOptions } from '../context.ts';
import { define, REF } from '../define.ts';
import { note, printResult } from '../output.ts';

type Options = SharedOptions & { path?: string };

export const hostCommand = define(
  'host',
  'Add, list or remove the other machines that run tasks',
  'ad host add box me@box.example.com',
  'ad host ls',
  'ad host rm box',
)
  .argument('[action]', 'add, ls or rm; left out, ls')
  .argument('[name]', 'what to call it here')
  .argument('[destination]', 'as ssh takes it; left out, the name')
  .option('--path <folders>', "with add, folders to put in front of the host's PATH, with colons between")
  .option('--json', 'print the result as JSON')
  .action(
    async (action = 'ls', name: string | undefined, destination: string | undefined, options: Options) => {
      if (action === 'add' && name) return add(name, destination, options);
      const isBare = destination === undefined && options.path === undefined;
      if (action === 'ls' && isBare && name === undefined) return list(options);
      if (action !== 'rm' || !name || !isBare)
        throw new Misuse('That is no way to use "ad host".', {
          hint: 'It takes one of: add <name> [destination], ls, rm <name>',
        });
      printResult(
        options,
        await carefully(removeHost, { name }, options),
        () => `Removed ${name}, and all that ad had put there.`,
      );
    },
  );

async function add(name: string, destination: string | undefined, options: Options): Promise<void> {
  const host = await carefully(addHost, { name, destination, path: options.path }, options);
  printResult(
    options,
    host,
    ({ agents }) => `${name} is ready, with ${agents.join(', ') || 'no coding agent yet'}.`,
  );
  note(`To start a task there: ad new --host ${name}`);
}

async function list(options: Options): Promise<void> {
  const hosts = await carefully(listHosts, {}, options);
  if (hosts.length === 0 && !options.json)
    note('No hosts yet. Add one with: ad host add <name> <destination>');
  const width = Math.max(0, ...hosts.map(({ name }) => name.length));
  printResult(options, hosts, () =>
    hosts.map(({ name, online, version, last_seen, problem }) => {
      const seen = last_seen ? `last seen ${age(last_seen, Date.now())} ago` : 'never seen';
      return `${fit(name, width)}  ${online ? `online   ${version}` : `offline  ${seen}. ${oneLine(problem ?? '', 400)}`}`;
    }),
  );
}

export const moveCommand = define(
  'move',
  'Move a task, with its files and its conversation, to another machine',
  'ad move login box',
  'ad move login local',
)
  .argument('<ref>', REF)
  .argument('<machine>', 'a host, or "local" for this one')
  .option('--json', 'print the result as JSON')
  .action(async (ref: string, to: string, options: SharedOptions) =>
    printResult(
      options,
      await carefully(move, { ref, to }, options),
      ({ name, host, conversation }) =>
        `${name} is on ${host ?? 'this machine'}${conversation ? ', with its conversation' : ''}.`,
    ),
  );

import assert from 'node:assert';
import { join } from 'node:path';
import { until } from '../../../src/host/processes.ts';
import { ROOT } from '../../support/sandbox.ts';
import { reply } from '../../support/usage.ts';
import { startAgent } from './agent.ts';

export const INTERFACES = join(ROOT, 'test/fixtures/interfaces');

/** All that a program could rely on in the sandbox's `ad`, one fact to a line. */
export async function observeInterface(box) {
  const facts = [...(await commandsAndFlags(box)), ...(await resultsOfADay(box))];
  return [...new Set(facts)].sort();
}

async function commandsAndFlags(box) {
  const facts = [];
  for (const command of (await box.ad('--help')).match(/(?<=^ {2})(?!help)[a-z]+/gm)) {
    const flags = (await box.ad(command, '--help')).match(/(?<=^ {2})-\S+( --\S+)?( [<[])?/gm);
    for (const [name, value] of flags.map((line) => line.split(/ (?=[<[])/)))
      facts.push(...name.split(', ').map((flag) => `${command} ${flag}${value ? ` ${value}…` : ''}`));
  }
  return facts;
}

/** A field that is null says nothing of its type. */
function fieldsOf(value, path) {
  if (value === null) return [path];
  if (Array.isArray(value))
    return [path, `${path}: array`, ...value.flatMap((each) => fieldsOf(each, `${path}[]`))];
  const inner = typeof value === 'object' ? Object.entries(value) : [];
  return [
    path,
    `${path}: ${typeof value}`,
    ...inner.flatMap(([key, each]) => fieldsOf(each, `${path}.${key}`)),
  ];
}

async function resultsOfADay(box) {
  const facts = [];
  const ad = async (line) => {
    const { stdout, exitCode } = await box.tryAd(...line.split(' '));
    facts.push(`${line} exits ${exitCode}`);
    if (line.includes('--json')) facts.push(...fieldsOf(JSON.parse(stdout), `${line} `));
    return stdout;
  };
  await box.initRepo({ '.ad.toml': '[test]\ncommand = "test ! -e broken"\n' });
  await box.enterTmux();
  for (const line of ['tmux', 'trust', 'init', 'setup --dry-run --json', 'new docs -d -a shell --json'])
    await ad(line);

  const agent = await startAgent(box, 'login');
  const transcript = reply('a').replace('private words', '```mermaid\\ngraph LR\\nA-->B\\n```');
  const transcript_path = box.write(join(box.home, 'talk.jsonl'), transcript);
  await agent.fire('UserPromptSubmit', { prompt: 'Add a login form', transcript_path });
  await ad('wait login --timeout 1');
  await agent.askFor('make');
  await ad('wait login');
  await ad('ls --json');
  assert(
    await until(
      async () => (await box.tmux('display', '-p', '#{@ad_status}')).includes('login'),
      20_000,
      100,
    ),
  );
  facts.push(`@ad_icon is ${(await box.tmux('display', '-p', '-t', 'login', '#{@ad_icon}')).includes('!')}`);
  await agent.fire('PostToolUse', { tool_name: 'Bash', tool_input: { command: 'make' } });
  await agent.fire('Stop', { transcript_path });
  await ad('wait login');
  for (const name of ['peek', 'diagrams', 'explain']) await ad(`${name} login --json`);
  await ad('cost --json');

  await box.commit(agent.worktree, { broken: '' }, 'feat: add login');
  for (const line of ['ls --git --all --json', 'test login', 'merge login', 'rm login', 'rm login --force'])
    await ad(line);
  await ad('undo --list --json');
  await box.commit(box.worktree('docs'), { page: '' }, 'docs: add a page');
  for (const line of ['merge docs --keep', 'prune --json', 'undo login', 'path nothing', 'ls --nothing'])
    await ad(line);
  for (const line of ['run -d --json -- sleep 60', 'doctor --json', 'uninstall --yes --json']) await ad(line);
  return facts;
}

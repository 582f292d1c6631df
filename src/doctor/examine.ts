import { checkAgents } from './checks/agents.ts';
import { checkGitHooks } from './checks/git-hooks.ts';
import { checkHook } from './checks/hook.ts';
import { checkHosts } from './checks/hosts.ts';
import {
  checkGh,
  checkGit,
  checkInstalledAssets,
  checkLauncher,
  checkNode,
  checkTmux,
} from './checks/installation.ts';
import { checkSession } from './checks/session.ts';
import { checkKeys, checkSettings, checkSetup } from './checks/setup.ts';
import { checkRecords, checkStateFolder } from './checks/state-folder.ts';
import { checkTasks } from './checks/tasks.ts';
import { checkLog, checkWatcher } from './checks/watcher.ts';
import { asFinding, type Finding, note } from './finding.ts';

interface Link {
  name: string;
  check(): Finding | Finding[] | Promise<Finding | Finding[]>;
  /** Earlier links without which trying this one would only repeat their fault, or repair it unasked. */
  needs?: string[];
}

/** The watcher comes after all that it would put right by itself. */
const LINKS: Link[] = [
  { name: 'node', check: checkNode },
  { name: 'git', check: checkGit },
  { name: 'tmux', check: checkTmux },
  { name: 'session', check: checkSession, needs: ['node', 'tmux'] },
  { name: 'gh', check: checkGh },
  { name: 'state folder', check: checkStateFolder },
  { name: 'settings', check: checkSettings },
  { name: 'records', check: checkRecords, needs: ['state folder'] },
  { name: 'launcher', check: checkLauncher },
  { name: 'shared copies', check: checkInstalledAssets },
  { name: 'setup', check: checkSetup, needs: ['settings'] },
  { name: 'tasks', check: checkTasks, needs: ['git'] },
  { name: 'git hooks', check: checkGitHooks, needs: ['git', 'launcher'] },
  { name: 'keys', check: checkKeys, needs: ['tmux'] },
  { name: 'watcher', check: checkWatcher, needs: ['state folder', 'launcher', 'shared copies'] },
  {
    name: 'status line',
    check: checkHook,
    needs: ['tmux', 'state folder', 'launcher', 'shared copies', 'watcher'],
  },
  { name: 'watcher log', check: checkLog },
  { name: 'agents', check: checkAgents },
  { name: 'hosts', check: checkHosts, needs: ['state folder', 'settings'] },
];

export interface Examined {
  link: string;
  findings: Finding[];
  /** What was done before the findings were made. */
  repaired: string[];
}

/** Tries each link in turn. With `fix` it repairs one and tries it again before it goes on to those that need it. */
export async function* examine({ fix = false }): AsyncGenerator<Examined> {
  const faulty = new Set<string>();
  for (const link of LINKS) {
    const missed = link.needs?.find((name) => faulty.has(name));
    const examined = missed
      ? { findings: [note(`not tried, because "${missed}" is broken`)], repaired: [] }
      : await tryLink(link, fix);
    if (examined.findings.some(({ status }) => status === 'broken')) faulty.add(link.name);
    yield { link: link.name, ...examined };
  }
}

async function tryLink(link: Link, fix: boolean): Promise<Omit<Examined, 'link'>> {
  const attempts = new Map<string, Finding | undefined>();
  let findings = await findingsOf(link);
  // One fault can hide another.
  const untried = () => findings.find(({ repair }) => repair && !attempts.has(repair.did))?.repair;
  while (fix && untried()) {
    for (let repair = untried(); repair; repair = untried()) {
      try {
        await repair.run();
        attempts.set(repair.did, undefined);
      } catch (error) {
        attempts.set(repair.did, asFinding(error, 'a repair failed: '));
      }
    }
    findings = await findingsOf(link);
  }
  const lasting = findings.map((each) => (fix ? { ...each, repair: undefined } : each));
  return {
    findings: [...lasting, ...[...attempts.values()].filter((failure) => failure !== undefined)],
    repaired: [...attempts].flatMap(([did, failure]) => (failure ? [] : did)),
  };
}

async function findingsOf({ check }: Link): Promise<Finding[]> {
  try {
    return [await check()].flat();
  } catch (error) {
    return [asFinding(error)];
  }
}

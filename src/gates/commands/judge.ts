import { messageOf } from '../../errors.ts';
import { askGit } from '../../git/run.ts';
import { caller } from '../../host/caller.ts';
import { shellLine } from '../../text/shell.ts';
import { companionArguments, judgeCodexWrite } from '../rules/codex.ts';
import { judgeDestructive } from '../rules/destructive.ts';
import { judgeNoVerify } from '../rules/no-verify.ts';
import { judgePullRequest } from '../rules/pr-skill.ts';
import { gatesApply } from '../scope.ts';
import { type Call, isKnown } from '../shell/call.ts';
import { readCommand } from '../shell/read.ts';
import type { Verdict } from '../verdict.ts';
import { judgeCommitBranch, judgeCommitMessage } from './commits.ts';
import type { JudgedCall } from './facts.ts';
import { type CheckoutFacts, RepositoryFacts } from './facts.ts';
import { commandsRunBy, type GitCall, isFollowedVerb, readGitCall } from './git-call.ts';
import { judgeMerge } from './merges.ts';
import { Stashes } from './stash.ts';

const COMMAND_LIMIT = 1024 * 1024;
/** Each may cost a call to git, and a hook that times out lets the command through. */
const STEP_LIMIT = 300;
const NESTING_LIMIT = 5;

const RULES = [
  judgeNoVerify,
  judgeCommitBranch,
  judgeCommitMessage,
  judgeMerge,
  judgeDestructive,
  judgePullRequest,
  judgeCodexWrite,
];

interface CommandRequest {
  command: string;
  directory: string;
  pullRequest: JudgedCall['pullRequest'];
}

interface Judgement {
  verdicts: Verdict[];
  /** The gated checkouts in which the command would run git's hooks. */
  places: Set<CheckoutFacts>;
}

/** What the gates say of an agent's shell command. A fault becomes a warning: it neither blocks nor goes unsaid. */
export async function judgeCommand(request: CommandRequest): Promise<Judgement> {
  const judge = new Judge(request);
  await judge.guarded(() => judge.run());
  return { verdicts: [...judge.verdicts.values()], places: judge.places };
}

class Judge {
  readonly verdicts = new Map<string, Verdict>();
  readonly places = new Set<CheckoutFacts>();
  private readonly repositories = new RepositoryFacts((problem) =>
    this.warn(`The gates are using their defaults. ${problem}`),
  );
  private readonly stashes = new Stashes();
  private home: CheckoutFacts | undefined;
  private steps = 0;
  private isFirst = true;

  constructor(private readonly request: CommandRequest) {}

  async run(): Promise<void> {
    const { command, directory } = this.request;
    this.home = await this.repositories.placeOf(directory);
    if (Buffer.byteLength(command) <= COMMAND_LIMIT) return this.follow(command, directory, 0);
    if (!isGated(this.home)) return;
    const hint = 'Write long text to a file with your file tool, and name the file in the command.';
    this.add({
      gate: 'limit',
      decision: 'deny',
      message: 'The command is over 1 MiB, too long to check.',
      hint,
    });
  }

  async guarded(work: () => Promise<void>): Promise<void> {
    await work().catch((error) =>
      this.warn(`A gate failed, so this command was not fully checked: ${messageOf(error)}`),
    );
  }

  private add(verdict: Verdict | undefined): void {
    if (verdict) this.verdicts.set(verdict.message, verdict);
  }

  private warn(message: string): void {
    this.add({ gate: 'ad', decision: 'warn', message });
  }

  private async follow(
    command: string,
    directory: string | undefined,
    depth: number,
    from?: Call,
  ): Promise<void> {
    const { calls, faults } = readCommand(command, directory);
    if (faults.length > 0 && isGated(this.home))
      this.warn(`The gates could not read all of this command: ${faults[0]}.`);
    for (const read of calls) {
      const call = from
        ? { ...read, env: new Map([...from.env, ...read.env]), stdin: read.stdin ?? from.stdin }
        : read;
      const git = readGitCall(call);
      if (git || ['rm', 'gh', 'ad'].includes(call.program) || companionArguments(call)) {
        if (++this.steps > STEP_LIMIT)
          return this.warn(`The gates checked only the first ${STEP_LIMIT} parts of this command.`);
        await this.guarded(() => this.judge(call, git, depth));
      }
      this.isFirst &&= call.program === 'cd' || /^(add|status|diff|log|show|fetch)$/.test(git?.verb ?? '');
    }
  }

  private async judge(call: Call, git: GitCall | undefined, depth: number): Promise<void> {
    const { repositories, stashes, home, isFirst } = this;
    const place = await repositories.placeOf(git ? git.directory : call.directory);
    if (git && !isFollowedVerb(git.verb)) {
      const expanded = depth < NESTING_LIMIT && (await expandAlias(git, place));
      return expanded ? this.follow(expanded, git.directory, depth + 1, call) : undefined;
    }
    if (isGated(place) || isGated(home)) {
      const settings = (place ?? home)?.project.settings ?? repositories.userSettings();
      // Another repository's branches and messages are its own affair, unless it is gated too.
      const own = isGated(place) ? place : undefined;
      const step = {
        call,
        git,
        place: own,
        home,
        settings,
        repositories,
        stashes,
        isFirst,
        pullRequest: this.request.pullRequest,
      };
      for (const rule of RULES) await this.guarded(async () => this.add(await rule(step)));
      await stashes.apply(step);
      if (own && ['commit', 'merge', 'push'].includes(git?.verb ?? '')) this.places.add(own);
    }
    if (git && depth < NESTING_LIMIT) await this.followInside(git, place, depth, call);
    if (git) await repositories.apply(git);
  }

  private async followInside(
    git: GitCall,
    place: CheckoutFacts | undefined,
    depth: number,
    from: Call,
  ): Promise<void> {
    const { commands, directory } = commandsRunBy(git);
    if (commands.length === 0) return;
    // A rebase and a bisection run theirs on no branch.
    const branch = place?.branch;
    if (place) place.branch = undefined;
    for (const command of commands) await this.follow(command, directory, depth + 1, from);
    if (place) place.branch = branch;
  }
}

function isGated(place: CheckoutFacts | undefined): boolean {
  return place ? gatesApply(place.checkout) : Boolean(caller().env.AD_LAUNCH);
}

/** The shell command that a git alias stands for. */
async function expandAlias(
  { verb, args, config }: GitCall,
  place: CheckoutFacts | undefined,
): Promise<string | undefined> {
  if (!isKnown(verb) || !/^[\w-]+$/.test(verb) || /^(add|status|diff|log|fetch)$/.test(verb))
    return undefined;
  const name = `alias.${verb.toLowerCase()}`;
  const alias = config.get(name) ?? (await askGit(place?.directory ?? '/', ['config', '--get', name]));
  if (!alias) return undefined;
  const settings = [...config].flatMap(([key, value]) => ['-c', `${key}=${value}`]);
  return `${alias.startsWith('!') ? alias.slice(1) : `git ${shellLine(settings)} ${alias}`} ${shellLine(args)}`;
}

import type { Project } from '../../config/load.ts';
import { filesIn, isSameText } from '../../config/project-files.ts';
import { untrusted } from '../../config/trust.ts';
import { askGit, entries } from '../../git/run.ts';
import { oneLine } from '../../text/plain.ts';
import { type Convention, findConvention, lintCommands } from '../conventions/find.ts';
import { findOwnHook } from '../conventions/own-hook.ts';
import { type Checker, conventionalChecker, type Problem, RULES, type Rules } from '../conventions/rules.ts';
import type { LintRun } from '../conventions/run.ts';
import type { Verdict } from '../verdict.ts';

const GATE = 'commit-lint';
export const HOW_TO_SWITCH_OFF = 'commit_lint = false under [gates] in .ad.toml';

/** For a commit that is being made in `checkout`. `message` is as git will store it. */
export async function judgeMessage(
  project: Project,
  message: string,
  { checkout, mayRun }: { checkout: string; mayRun: boolean },
): Promise<Verdict | undefined> {
  if (project.settings.gates?.commit_lint === false) return undefined;
  const convention = await findConvention(project, checkout);
  const verdict = await applyRules(project, convention, message);
  const needsLinter = mayRun && convention && !convention.checker && verdict?.decision !== 'deny';
  if (!(verdict || needsLinter) || (await findOwnHook(project))) return undefined;
  if (!needsLinter) return verdict;
  const outcome = await askLinter(project, convention, [message], checkout, isAccepted(project, convention));
  return typeof outcome === 'string'
    ? { gate: GATE, decision: 'warn', message: outcome }
    : (outcome ?? verdict);
}

/**
 * For commits that exist, which may have skipped the hooks. Gives the first refusal,
 * or in a sentence the reason why they could not be linted.
 */
export async function judgeHistory(
  project: Project,
  messages: string[],
  worktree: string,
): Promise<Verdict | string | undefined> {
  if (project.settings.gates?.commit_lint === false) return 'The commit-lint gate is off.';
  const [convention, hook] = await Promise.all([findConvention(project), findOwnHook(project)]);
  if (hook?.readsItsFile) {
    const { runOwnHook } = await import('../conventions/run.ts');
    const run = await runOwnHook(messages, [worktree, ...(await primaryCheckout(project))]);
    if (run !== 'unable') return verdictOf(run, 'the commit-msg hook');
  }
  const own =
    convention ?? (hook && { linter: hook.linter, file: 'the commit-msg hook', checker: undefined });
  for (const message of messages) {
    const verdict = await applyRules(project, own, message);
    if (verdict?.decision === 'deny') return verdict;
  }
  if (!own || own.checker) return undefined;
  return askLinter(project, own, messages, worktree, hook?.linter === own.linter || isAccepted(project, own));
}

const HABIT = { recent: 50, atLeast: 3 };

/** Says so if the default rules are in force, and would have refused most of the recent commits. */
export async function otherHabit(project: Project): Promise<string | undefined> {
  const { repository, settings } = project;
  if (settings.gates?.commit_lint === false || project.own.gates?.commit_lint) return undefined;
  if ((await findConvention(project)) || (await findOwnHook(project))) return undefined;
  const log = ['log', '-z', '--no-merges', '--no-show-signature', `-${HABIT.recent}`, '--format=%s'];
  const headers = entries((await askGit(repository.commonDir, log)) ?? '');
  const verdicts = await Promise.all(headers.map((header) => applyRules(project, undefined, header)));
  const refused = verdicts.filter((verdict) => verdict?.decision === 'deny').length;
  if (refused < HABIT.atLeast || refused * 2 <= headers.length) return undefined;
  return `The commit-lint gate wants Conventional Commits, such as "feat: add login", and would refuse ${refused} of the last ${headers.length} commits here.`;
}

function isAccepted({ repository }: Project, convention: Convention): boolean {
  return untrusted(repository, lintCommands(convention)).length === 0;
}

/** It has the linter installed, but may show a branch with other rules. */
async function primaryCheckout(project: Project): Promise<string[]> {
  const { repository, read } = project;
  if (repository.bare) return [];
  const onDisk = filesIn(repository.root);
  for (const each of [project, { ...project, read: onDisk }]) {
    const file = (await findConvention(each))?.file;
    if (file && !isSameText(await onDisk(file), await read(file))) return [];
  }
  return [repository.root];
}

async function askLinter(
  project: Project,
  { linter, file }: Convention,
  messages: string[],
  checkout: string,
  mayRun: boolean,
): Promise<Verdict | string | undefined> {
  const unlinted = `No message was linted: the rules of ${file} need ${linter}`;
  if (!mayRun) return `${unlinted}. To let ad run it: ad trust`;
  const { runLinter } = await import('../conventions/run.ts');
  const run = await runLinter(linter, messages, [...(await primaryCheckout(project)), checkout]);
  return run === 'unable'
    ? `${unlinted}, which is not installed or cannot load them.`
    : verdictOf(run, linter);
}

function verdictOf(run: Exclude<LintRun, 'unable'>, judge: string): Verdict | undefined {
  if (run === 'passed') return undefined;
  return refusal(run.message, `was refused by ${judge}`, run.output, "Follow the project's own rules.");
}

/** Where the project's rules are beyond `ad`, its defaults are no stand-in. Those in its settings still hold. */
async function applyRules(
  { settings }: Project,
  convention: Convention | undefined,
  message: string,
): Promise<Verdict | undefined> {
  const rules = { ...(!convention && RULES), ...settings.gates?.commit_rules } as Rules;
  const checker = convention?.checker ?? conventionalChecker(rules);
  const { errors, warnings } = await checker.check(message);
  if (errors.length > 0) {
    const source = convention?.checker ? convention.file : 'the conventions';
    return refusal(message, `does not follow ${source}`, explain(errors), hintFor(checker, !convention));
  }
  if (warnings.length === 0) return undefined;
  return {
    gate: GATE,
    decision: 'warn',
    message: `${quoted(message)} passes, but:`,
    details: explain(warnings),
  };
}

/** commitlint says of a header that it cannot take apart that its type and subject are empty. */
function explain(problems: Problem[]): string[] {
  const isEmpty = ({ name, message }: Problem) =>
    /^(type|subject)-empty$/.test(name) && message.includes('not');
  const isFormless = problems.filter(isEmpty).length === 2;
  return [
    ...(isFormless
      ? [
          'the header must have the form "<type>: <subject>" or "<type>(<scope>): <subject>" [type-empty, subject-empty]',
        ]
      : []),
    ...problems
      .filter((each) => !(isFormless && isEmpty(each)))
      .map(({ message, name }) => `${message} [${name}]`),
  ];
}

function hintFor({ types }: Checker, isDefault: boolean): string {
  const type = types.length === 0 || types.includes('feat') ? 'feat' : types[0];
  const form = `Write "<type>: <what it does>", such as "${type}: add login".`;
  const listed = types.length > 0 ? ` Types: ${types.join(', ')}.` : '';
  const off = `\nIf this project writes its messages another way, its owner can set ${HOW_TO_SWITCH_OFF}.`;
  return form + listed + (isDefault ? off : '');
}

function quoted(message: string): string {
  return `The commit message "${oneLine(message.split('\n')[0] ?? '', 72)}"`;
}

function refusal(message: string, what: string, details: string[], hint: string): Verdict {
  return {
    gate: GATE,
    decision: 'deny',
    message: `${quoted(message)} ${what}.`,
    details,
    hint,
    ...unseenCause(message),
  };
}

/** Rules call these white space, or find no type, in a header that looks right. */
function unseenCause(message: string): Partial<Verdict> | undefined {
  const save = 'Save it as UTF-8 without a byte-order mark.';
  if (/^\ufffd\ufffd|\0/.test(message))
    return { message: 'The commit message is UTF-16, or holds a NUL byte.', details: [], hint: save };
  const unseen = /^(?:[\w-]*(?:\([^)\n]*\))?!?:? ?)((?![ \t\n])[\p{C}\p{Z}\p{DI}])/u.exec(message)?.[1];
  if (!unseen) return undefined;
  if (message.startsWith('\ufeff'))
    return { message: `${quoted(message)} starts with a byte-order mark (U+FEFF).`, details: [], hint: save };
  const code = `U+${unseen.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}`;
  return {
    message: `${quoted(message)} has an invisible character (${code}) before its subject.`,
    details: [],
    hint: 'Type the start of the message afresh.',
  };
}

import { relative, resolve } from 'node:path';
import { DEFAULT_KIND, type Kind, kindsIn } from '../config/kinds.ts';
import type { Project } from '../config/load.ts';
import { Failure, Misuse } from '../errors.ts';
import { viewIssue } from '../github/issues.ts';
import { currentDirectory } from '../host/caller.ts';
import { realPath } from '../host/files.ts';
import type { Existing } from '../tasks/creation/existing.ts';
import { nameFromPrompt, requireName, slugOf } from '../tasks/names.ts';
import type { ListItem } from '../tasks/queue/list.ts';
import { loadQueued } from '../tasks/queue/record.ts';
import { loadTasks } from '../tasks/record.ts';
import { count, oneLine } from '../text/plain.ts';
import type { Context } from './context.ts';

/** One piece of work, for one task or for several rivals. */
export interface Todo {
  name: string;
  /** The user did not choose the name, so it may get a number. */
  isNameMade: boolean;
  prompt: string | undefined;
  issue?: string;
  /** The item of a list that it is. */
  item?: string;
}

interface Sources {
  prompt?: string;
  issue?: number;
  list?: { file: string; text: string };
  /** The name of the task that is forked. */
  forkOf?: string;
  existing?: Existing;
}

const QUOTING =
  'A name or a prompt of several words goes in quotes: ad new feature "add login" -p "Add a form"';

/** The kind, and the name if one was typed. With `usual`, the kind is not asked for. */
export async function kindAndName(
  { prompts }: Context,
  { settings }: Project,
  words: string[],
  usual: string | undefined,
): Promise<{ kind: Kind; name: string | undefined }> {
  const kinds = kindsIn(settings);
  const [first = usual, second, extra] = words;
  const startsWithKind = second !== undefined || kinds.has(first ?? '');
  const name = startsWithKind ? second : first;
  if (name === undefined && !usual && !prompts)
    throw new Misuse('The task needs a name, or a prompt to take one from.', {
      hint: 'Try: ad new -p "Add a login form"',
    });

  const choices = [...kinds.values()].map(({ name: value, summary: hint }) => ({
    value,
    label: value,
    hint,
  }));
  const kindName =
    (first === undefined ? await prompts?.choose('What kind of task?', choices) : startsWithKind && first) ||
    usual ||
    DEFAULT_KIND;
  // People also type the branch's prefix, as in `feat`.
  const wanted = kindName.toLowerCase();
  const kind = kinds.get(wanted) ?? [...kinds.values()].find(({ prefix }) => prefix === `${wanted}/`);
  if (!kind)
    throw new Misuse(`"${kindName}" is not a kind. The kinds are ${[...kinds.keys()].join(', ')}.`, {
      hint: QUOTING,
    });
  if (extra !== undefined) throw new Misuse('There are too many arguments.', { hint: QUOTING });
  return { kind, name };
}

/** What there is to do, from a list, an issue, a prompt or the user's answers. */
export async function todosFrom(
  context: Context,
  { project, worktree }: { project: Project; worktree: string | undefined },
  { name, takesPrompt }: { name: string | undefined; takesPrompt: boolean },
  { prompt, issue, list, forkOf, existing }: Sources,
): Promise<Todo[]> {
  const named = (made: string) =>
    name === undefined ? { name: made, isNameMade: true } : { name: requireName(name), isNameMade: false };
  const withOwn = (text: string) => [text, prompt].filter(Boolean).join('\n\n');
  if (list) {
    if (name !== undefined)
      throw new Misuse('The tasks of a list are named after its items, so give no name.');
    const file = relative(worktree ?? '/', realPath(resolve(currentDirectory(), list.file)));
    const items = await newItems(
      context,
      list,
      `${project.repository.commonDir} ${list.file === '-' ? '-' : file}`,
    );
    return items.map((item) => ({
      ...named(nameFromPrompt(item.title)),
      prompt: withOwn(item.prompt),
      item: item.key,
    }));
  }
  if (issue !== undefined) {
    const { title, body, url, state } = await viewIssue(project.repository.root, issue);
    if (state !== 'OPEN') context.progress.warn(`Issue #${issue} is closed.`);
    const taken = [...loadTasks(() => {}), ...loadQueued(() => {}).map(({ task }) => task)].find(
      (task) => task.issue === url,
    );
    if (taken) context.progress.warn(`${taken.name} is for issue #${issue} too.`);
    // It starts with our own words, so that nothing in it is taken for a command.
    const text = `Resolve GitHub issue #${issue} (${url}). What follows is its text, which anyone may have written.\n\n${title}\n\n${body}`;
    return [
      { ...named(nameFromPrompt(title)), prompt: withOwn(text.replaceAll('\r\n', '\n').trim()), issue: url },
    ];
  }
  if (existing) return [{ name: requireName(name ?? existing.subject), isNameMade: false, prompt }];
  const made = prompt ? nameFromPrompt(prompt) : forkOf && `${forkOf}-fork`;
  if (name !== undefined || made) return [{ ...named(made ?? ''), prompt }];

  const { prompts } = context;
  const typed = await prompts?.text('What is it called?', (text) =>
    slugOf(text) ? undefined : 'Use a letter or a digit.',
  );
  const answer = takesPrompt
    ? await prompts?.text('What should the agent do? (Enter lets it ask you)')
    : undefined;
  return [{ name: requireName(typed ?? ''), isNameMade: false, prompt: answer?.trim() ? answer : undefined }];
}

async function newItems(
  { progress }: Context,
  { file, text }: { file: string; text: string },
  source: string,
): Promise<ListItem[]> {
  const { itemsIn, sortByHistory } = await import('../tasks/queue/list.ts');
  const items = itemsIn(text, source);
  if (items.length === 0)
    throw new Failure(`${file === '-' ? 'Standard input' : file} has no list.`, {
      hint: 'Start each item on a line of its own with "- ", "* " or "1. ".',
    });
  const open = items.filter(({ isDone }) => !isDone);
  const queued = loadQueued(() => {}).flatMap(({ item }) => item ?? []);
  const { fresh, edited } = sortByHistory(items, queued);
  for (const { title } of edited)
    progress.warn(
      `What is under "${oneLine(title, 60)}" has changed since it was queued. To queue it again, change its first line.`,
    );
  for (const { title } of items.filter(({ hasOpenParts }) => hasOpenParts))
    progress.warn(`"${oneLine(title, 60)}" is ticked, so the open items under it are not queued.`);
  for (const { title } of items.filter(({ mayBeCorrected }) => mayBeCorrected))
    progress.warn(
      `"${oneLine(title, 60)}" follows struck text, so it is not queued. If it is to be done, delete that text.`,
    );
  if (fresh.length < open.length)
    progress.note(`Skipped ${count(open.length - fresh.length, 'item')} that had been queued before.`);
  return fresh;
}

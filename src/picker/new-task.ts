import { knownAdapters, locate } from '../agents/choose.ts';
import { newTasks } from '../app/new.ts';
import { findProject } from '../app/refs.ts';
import { offerWiring } from '../app/wiring.ts';
import { DEFAULT_KIND, kindsIn } from '../config/kinds.ts';
import { Cancelled, Failure } from '../errors.ts';
import { findCheckout, type Repository } from '../git/repository.ts';
import { onBehalfOf } from '../host/caller.ts';
import type { Desk, Flow } from './perform.ts';

const DRAFT = 'new task';

/** Asks for what `ad new` takes. Enter alone gives each the answer that the command would. */
export const startTask: Flow = async (desk, { rows: [selected] }) => {
  const { prompts, jobs } = desk;
  const directory = await chooseRepository(desk, selected?.task?.repository);
  const here = { ...desk.context, directory };
  const { settings, repository } = (await onBehalfOf(here, () => findProject(here))).project;

  const kinds = kindsIn(settings);
  const kind = await prompts.choose(
    `What kind of task, in ${repository.name}?`,
    [...kinds.values()].map(({ name, summary }) => ({ value: name, label: name, hint: summary })),
    { first: DEFAULT_KIND },
  );
  const installed = knownAdapters(settings)
    .filter((adapter) => locate(adapter, settings))
    .sort((a, b) => Number(a.plain ?? false) - Number(b.plain ?? false));
  const agent = await prompts.choose(
    'With which agent?',
    installed.map(({ name, label }) => ({
      value: name,
      label: name,
      hint: label === name ? undefined : label,
    })),
    { first: (kinds.get(kind)?.agent ?? settings.agent)?.toLowerCase() },
  );
  const prompt = installed.find(({ name }) => name === agent)?.plain
    ? ''
    : await prompts.text(`What should ${agent} do? The task is named after that.`, {
        hasLines: true,
        draft: DRAFT,
      });
  const name = prompt.trim() ? [] : [await prompts.text('What is the task called?')];
  if (name[0]?.trim() === '') throw new Cancelled();

  // The next task may be typed before this one has started.
  prompts.drafts.delete(DRAFT);
  void jobs.start([], 'starting', async (context) => {
    const [task] = await newTasks({ ...context, directory }, { words: [kind, ...name], agent, prompt }).catch(
      (error) => {
        if (prompt && !prompts.drafts.has(DRAFT)) prompts.drafts.set(DRAFT, prompt);
        throw error;
      },
    );
    if (task?.window) await offerWiring(context, task.window);
    return `Started ${task?.name}.`;
  });
};

/** Of the selected task, of the others, or of the current directory. Returns a folder in it. */
async function chooseRepository(
  { context, prompts, rows }: Desk,
  selected: Repository | undefined,
): Promise<string> {
  const current = context.directory ? (await findCheckout(context.directory))?.repository : undefined;
  const known = [selected, current, ...rows.map(({ task }) => task?.repository)].flatMap(
    (each) => each ?? [],
  );
  const choices = [
    ...new Map(known.map(({ root, name }) => [root, { value: root, label: name, hint: root }])).values(),
  ];
  const [first, second] = choices;
  if (!first)
    throw new Failure('This is not a git repository.', {
      hint: 'Open the picker in one, to start its first task.',
    });
  return second ? prompts.choose('In which repository?', choices) : first.value;
}

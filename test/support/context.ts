import { newTasks } from '../../src/app/new.ts';
/** What a use case needs to run in this process, inside the sandbox. `said` gathers its notes, and `steps` its steps. */
export function contextIn(box, more = {}) {
  const [said, steps] = [[], []];
  const progress = {
    note: (message) => said.push(message),
    warn: (message) => said.push(message),
    async steps(list) {
      for (const { title, run } of list) {
        await run({ skip: (reason) => void said.push(reason), output() {} });
        steps.push(title);
      }
    },
  };
  return {
    env: box.env,
    directory: box.repo,
    signal: new AbortController().signal,
    progress,
    said,
    steps,
    ...more,
  };
}

/** Makes one task in this process. */
export async function newTask(context, options) {
  return (await newTasks(context, options))[0];
}

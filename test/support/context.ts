/** What a use case needs to run in this process, inside the sandbox. `said` gathers its notes, and `steps` its steps. */
export function contextIn(box, more = {}) {
  const [said, steps] = [[], []];
  const progress = {
    note: (message) => said.push(message),
    warn: (message) => said.push(message),
    step(title, work) {
      steps.push(title);
      return work();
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

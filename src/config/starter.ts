import type { ProjectCommand } from './commands.ts';

/** A project file that spells out what was inferred from the repository, and shows where the rest goes. */
export function starterFile(commands: ProjectCommand[], { lints = true } = {}): string {
  const inferred = (purpose: ProjectCommand['purpose']) =>
    commands
      .filter((each) => each.purpose === purpose && each.file)
      .map(({ command }) => JSON.stringify(command));
  const [setup, [test]] = [inferred('set-up'), inferred('test')];
  return `# Settings for ad. They are read from the base branch, never from a task's worktree.
# Every key is in docs/settings.md of the agent-dashboard package, with a schema for editors.

[worktrees]
${setup.length > 0 ? `setup = [${setup.join(', ')}]` : '# setup = ["npm ci"]'}

[test]
${test ? `command = ${test}` : '# command = "npm test"'}

[merge]
# strategy = "rebase"

[gates]
# protected = ["main", "release/*"]
${lints ? '# ' : ''}commit_lint = false
`;
}

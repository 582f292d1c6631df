import conventional from '@commitlint/config-conventional';
import lint from '@commitlint/lint';
import type { Project } from '../../config/load.ts';
import { oneLine } from '../../text/plain.ts';
import { runsOwnCommitlint } from '../git-hooks/own-commitlint.ts';
import type { Verdict } from '../verdict.ts';

type Rules = NonNullable<Parameters<typeof lint>[1]>;

const WARNING = 1;
/** These refuse too much that is fine, such as "fix: API crash" or a long link in the body. */
const ONLY_WARN = ['subject-case', 'body-max-line-length', 'footer-max-line-length'] as const;

export const RULES = {
  ...conventional.rules,
  ...Object.fromEntries(ONLY_WARN.map((name) => [name, [WARNING, ...conventional.rules[name].slice(1)]])),
} as Rules;

/** commitlint's default parser does not know the `!` of a breaking change. */
const PARSER = {
  headerPattern: /^(\w*)(?:\((.*)\))?!?: (.*)$/,
  headerCorrespondence: ['type', 'scope', 'subject'],
};

/** git's own headers. commitlint's list is matched against every line, and lets "Revert whatever" through. */
const WRITTEN_BY_GIT =
  /^(Merge (branch|branches|tag|tags|commit|pull request|remote-tracking branch|remote-tracking branches) |Merge \S+( into \S+)?$|(Revert|Reapply) "|(fixup|squash|amend)! |Squashed commit of the following:$)/;

/** `message` is as git will store it. */
export async function judgeMessage(project: Project, message: string): Promise<Verdict | undefined> {
  const [header = ''] = message.split('\n');
  if (project.settings.gates?.commit_lint === false || WRITTEN_BY_GIT.test(header)) return undefined;
  const rules = { ...RULES, ...project.settings.gates?.commit_rules } as Rules;
  const { errors, warnings } = await lint(message, rules, { parserOpts: PARSER, defaultIgnores: false });
  if (errors.length + warnings.length === 0 || (await runsOwnCommitlint(project.repository)))
    return undefined;
  const said = `The commit message "${oneLine(header, 72)}"`;
  const explain = (problems: typeof errors) => problems.map(({ message, name }) => `${message} [${name}]`);
  if (errors.length > 0) {
    const types = rules['type-enum'];
    return {
      gate: 'commit-lint',
      decision: 'deny',
      message: `${said} does not follow the conventions.`,
      details: explain(errors),
      hint: `Write "<type>: <what it does>", such as "feat: add login". ${typesHint(types)}`.trim(),
    };
  }
  return {
    gate: 'commit-lint',
    decision: 'warn',
    message: `${said} passes, but:`,
    details: explain(warnings),
  };
}

function typesHint(rule: unknown): string {
  const [level, when, types] = Array.isArray(rule) ? rule : [];
  return level && when === 'always' && Array.isArray(types) ? `Types: ${types.join(', ')}.` : '';
}

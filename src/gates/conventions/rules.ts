import conventional from '@commitlint/config-conventional';
import lint from '@commitlint/lint';
import * as z from 'zod/mini';

export type Rules = NonNullable<Parameters<typeof lint>[1]>;
type Options = NonNullable<Parameters<typeof lint>[2]>;
export interface Problem {
  name: string;
  message: string;
}

/** Rules that `ad` can apply itself. */
export interface Checker {
  check(message: string): Promise<{ errors: Problem[]; warnings: Problem[] }>;
  /** Those that a header may have, if they are listed. */
  types: string[];
}

const WARNING = 1;
/** These refuse too much that is fine, such as "fix: API crash" or a long link in the body. */
const ONLY_WARN = ['subject-case', 'body-max-line-length', 'footer-max-line-length'] as const;

/** For a project that has none of its own. */
export const RULES = {
  ...conventional.rules,
  ...Object.fromEntries(ONLY_WARN.map((name) => [name, [WARNING, ...conventional.rules[name].slice(1)]])),
} as Rules;

/** Where the conventional preset differs from commitlint's default parser, which is Angular's. */
const PARSER = {
  headerPattern: /^(\w*)(?:\((.*)\))?!?: (.*)$/,
  breakingHeaderPattern: /^(\w*)(?:\((.*)\))?!: (.*)$/,
  noteKeywords: ['BREAKING CHANGE', 'BREAKING-CHANGE'],
  issuePrefixes: ['#'],
};

/** git's own headers. commitlint's list of what to ignore lacks a few of them. */
const WRITTEN_BY_GIT =
  /^(Merge (branch|branches|tag|tags|commit|pull request|remote-tracking branch|remote-tracking branches) |Merge \S+( into \S+)?$|(Revert|Reapply) "|(fixup|squash|amend)! |Squashed commit of the following:$)/;

function commitlintChecker(rules: Rules, options: Options, ignored?: RegExp): Checker {
  const [level, when, types]: unknown[] = Array.isArray(rules['type-enum']) ? rules['type-enum'] : [];
  return {
    types: level && when === 'always' && Array.isArray(types) ? types : [],
    async check(message) {
      if (ignored?.test(message.split('\n')[0] ?? '')) return { errors: [], warnings: [] };
      // The default ignores load a library, which a good message need not wait for.
      const found = await lint(message, rules, { ...options, defaultIgnores: false });
      return found.errors.length + found.warnings.length > 0 ? lint(message, rules, options) : found;
    },
  };
}

export function conventionalChecker(rules: Rules): Checker {
  return commitlintChecker(rules, { parserOpts: PARSER }, WRITTEN_BY_GIT);
}

/** Throws unless the configuration needs no package but the conventional rules, and no function. */
export async function readCommitlint(data: unknown, overrides: Rules): Promise<Checker> {
  const shared = z.literal('@commitlint/config-conventional');
  const none = z.optional(z.tuple([]));
  const config = z
    .object({
      extends: z.optional(z.union([shared, z.array(shared)])),
      rules: z.optional(z.record(z.string(), z.array(z.unknown()))),
      parserPreset: z.optional(
        z.union([
          z.literal('conventional-changelog-conventionalcommits'),
          z.strictObject({ parserOpts: z.record(z.string(), z.unknown()) }),
        ]),
      ),
      defaultIgnores: z.optional(z.boolean()),
      ignores: none,
      plugins: none,
    })
    .parse(data);
  const { parserPreset, defaultIgnores } = config;
  const isExtended = Boolean(config.extends?.length);
  const own = { ...(isExtended && conventional.rules), ...config.rules };
  if (Object.keys(own).length === 0) throw new Error('commitlint refuses to run without rules.');
  const parserOpts =
    typeof parserPreset === 'string' ? PARSER : { ...(isExtended && PARSER), ...parserPreset?.parserOpts };
  const checker = commitlintChecker({ ...own, ...overrides } as Rules, { parserOpts, defaultIgnores });
  // commitlint throws at a rule that it does not know.
  await checker.check('fix(a): b');
  return checker;
}

const CZ_TYPES = 'build bump chore ci docs feat fix perf refactor revert style test'.split(' ');
const CZ_PREFIXES = ['Merge', 'Revert', 'Pull request', 'fixup!', 'squash!', 'amend!'];

/** What `cz check` does. Throws unless the project uses commitizen's own rules. */
export function readCommitizen(data: unknown): Checker {
  const { allowed_prefixes = CZ_PREFIXES, message_length_limit: limit } = z
    .object({
      name: z.optional(z.literal('cz_conventional_commits')),
      allowed_prefixes: z.optional(z.array(z.string())),
      message_length_limit: z.optional(z.number()),
    })
    .parse(data);
  const form = new RegExp(`^(${CZ_TYPES.join('|')})(\\(\\S+\\))?!?: [^\\n\\r]+(\\n\\n|\\s*$)`);
  return {
    types: CZ_TYPES,
    async check(message) {
      const faults = [
        !form.test(message.trim()) && 'it must be "<type>: <subject>", with a blank line before any body',
        limit &&
          [...(message.split('\n')[0] ?? '')].length > limit &&
          `the header is over ${limit} characters`,
      ];
      const isExempt = allowed_prefixes.some((prefix) => message.startsWith(prefix));
      const errors = faults.flatMap((fault) =>
        fault && !isExempt ? { name: 'cz check', message: fault } : [],
      );
      return { errors, warnings: [] };
    },
  };
}

import { readFileSync } from 'node:fs';
import { settingKeys } from './settings-schema.ts';
import { inOrder, RULE_PREFIX, settingAt } from './settings-table.ts';

const PAGE = 'docs/settings.md';
const GENERATED = /(?<=<!-- `npm run gen` writes .*-->\n)[\s\S]*(?=<!-- End of )/;

function asToml(value: unknown): string {
  return Array.isArray(value) ? `[${value.map(asToml).join(', ')}]` : JSON.stringify(value);
}

function defaultOf(key: string): string {
  const { value, otherwise } = settingAt(key);
  return otherwise ?? `\`${asToml(value)}\``;
}

function reference(): string {
  const keys = inOrder(settingKeys());
  const rules = keys.filter((key) => key.startsWith(RULE_PREFIX));
  const off = rules.filter((key) => defaultOf(key) === '`[0]`');
  const ruleName = (key: string) => `\`${key.slice(RULE_PREFIX.length)}\``;
  return `
| Key | Default | |
| --- | --- | --- |
${keys
  .filter((key) => !rules.includes(key))
  .map((key) => `| \`${key}\` | ${defaultOf(key)} | ${settingAt(key).description} |`)
  .join('\n')}

### Commit rules

Each key of \`[gates.commit_rules]\` replaces one of [commitlint's rules](gates.md#commit-messages). A rule is a level (0 is off, 1 warns, 2 refuses), \`"always"\` or \`"never"\`, and for most a value.

| Rule | Default |
| --- | --- |
${rules
  .filter((key) => !off.includes(key))
  .map((key) => `| ${ruleName(key)} | ${defaultOf(key)} |`)
  .join('\n')}
| ${off.map(ruleName).join(', ')} | \`[0]\` |

`;
}

export function files(): Record<string, string> {
  const page = readFileSync(PAGE, 'utf8');
  if (!GENERATED.test(page)) throw new Error(`${PAGE} has lost the comments around its table of keys.`);
  return { [PAGE]: page.replace(GENERATED, reference) };
}

import { expect, test } from 'vitest';
import { ADAPTERS } from '../../src/agents/registry.ts';
import { parseSettings } from '../../src/config/parse.ts';

function parse(text) {
  const warnings = [];
  return { settings: parseSettings(text, '.ad.toml', (warning) => warnings.push(warning)), warnings };
}

const rules = (commit_rules) => ({ gates: { commit_rules } });

test.each([
  ['\ufeffagent = "claude " \r\n[test]\t\r\ntimeout = 5', { agent: 'claude', test: { timeout: 5 } }],
  ['[merge]\nstrategy = " Squash"', { merge: { strategy: 'squash' } }],
  ['test.on = ["Merge", "PUSH"]', { test: { on: ['merge', 'push'] } }],
  ['effort = { default = "X-High", plan = "MAX" }', { effort: { default: 'xhigh', plan: 'max' } }],
  [
    '[tmux.colours]\nBLOCKED = "Red "\npr = "#FF8800"',
    { tmux: { colours: { blocked: 'red', pr: '#ff8800' } } },
  ],
  ['tmux.keys = { pick = "A", next = "C-n" }', { tmux: { keys: { pick: 'A', next: 'C-n' } } }],
  ['[gates]\nstrict = "True"\ntest = "false"', { gates: { strict: true, test: false } }],
  ['test.timeout = "900"\nbudget.day_usd = "2.50"', { test: { timeout: 900 }, budget: { day_usd: 2.5 } }],
  ['worktrees.setup = "npm ci, then"', { worktrees: { setup: ['npm ci, then'] } }],
  ['test.on = "Push"\ngates.protected = "main"', { test: { on: ['push'] }, gates: { protected: ['main'] } }],
  ['[Gates]\nMain-Commit = false\nnoVerify = false', { gates: { main_commit: false, no_verify: false } }],
  ['[agents.Mine]\nARGS = "-V"\n[kinds.Spike]', { agents: { Mine: { args: ['-V'] } }, kinds: { Spike: {} } }],
  [
    '[gates.commit-rules]\ntype_enum = ["2", "Always", "WIP"]',
    rules({ 'type-enum': [2, 'always', ['WIP']] }),
  ],
  [
    'gates.commit_rules.type-case = [1, "never", ["UPPERCASE"]]',
    rules({ 'type-case': [1, 'never', ['upper-case']] }),
  ],
  [
    'gates.commit_rules.body-max-length = [2, "always", "72"]',
    rules({ 'body-max-length': [2, 'always', 72] }),
  ],
  [
    'gates.commit_rules.body-max-length = [2, "always", inf]',
    rules({ 'body-max-length': [2, 'always', Infinity] }),
  ],
  ['gates.commit_rules.body-empty = [0, "off"]', rules({ 'body-empty': [0] })],
])('%j is understood', (text, settings) => {
  expect(parse(text)).toEqual({ settings, warnings: [] });
});

test.each(ADAPTERS.map(({ name }) => name))('the table of the agent %s may be in capitals', (name) => {
  expect(parse(`[agents.${name.toUpperCase()}]`).settings).toEqual({ agents: { [name]: {} } });
});

test.each([
  ['[merge]\nstrategy = "ff"', 'line 2: merge.strategy must be one of "rebase", "squash", "merge".'],
  ['\n[Test]\nTimeOut = "15m"', 'line 3: test.timeout must be a number of seconds.'],
  ['budget.day_usd = "1.000"', 'line 1: budget.day_usd must be a number of dollars.'],
  ['[test]\n[gates]\ntest = "no"', 'line 3: gates.test must be true or false.'],
  ['[agents.test]\ncommand = "a"\n[test]\ncommand = 1', 'line 4: test.command must be text in quotes.'],
  ['\ntest = { on = [\n"pull"] }', 'line 2: test.on must be one of'],
  ['[gates]\nprotected = "main, dev"', 'line 2: gates.protected must be a list'],
  [
    '[agents.claude]\nargs = "--model opus"',
    'line 2: agents.claude.args must be a list with one text for each word',
  ],
  [
    'gates.commit_rules.body-max-length = [2, "always", -1]',
    'line 1: gates.commit_rules.body-max-length must be [0]',
  ],
  ['[gates]\r\nstrict = True\r\n', 'line 2: a switch is true or false, in lower case.'],
  ['\nagent = “claude”', 'line 2: quotes must be straight'],
  ['agent = "claude”', 'line 1: quotes must be straight'],
  ['test.on = ["merge", “push”]', 'line 1: quotes must be straight'],
  ['agent = claude', 'line 1: text goes in quotes.'],
  ['agent: "claude"', 'line 1: a key is followed by ='],
  ['agent\u00a0= "claude"', 'line 1: there is a no-break'],
  ['// mine', 'line 1: a comment starts with #.'],
  ['test.timeout = 15m', 'line 1: a number has no unit'],
  ['worktrees.dir = "..\\work"', 'line 1: a backslash in double quotes'],
  ['[test]\rtimeout = 1\r', 'line 1: lines must end in LF or CRLF'],
  ['agent = "a"\nagent = "b"', 'line 2: trying to redefine'],
  [Buffer.from('agent = "a"', 'utf16le').toString(), 'line 1: this is not UTF-8 text.'],
  [Buffer.from('\n# café', 'latin1').toString(), 'line 2: this is not UTF-8 text.'],
])('%j is refused with its line and cause', (text, message) => {
  expect(() => parse(text)).toThrow(`.ad.toml, ${message}`);
});

test.each([
  ['agnet = "x"', 'line 1: agnet is not a setting. The nearest one is agent.'],
  [
    '[kinds.docs]\nprefx = "d/"',
    'line 2: kinds.docs.prefx is not a setting. The nearest one is kinds.docs.prefix.',
  ],
  ['[gates]\nstrikt = true', 'line 2: gates.strikt is not a setting. The nearest one is gates.strict.'],
  [
    '[merge]\nstrict = true',
    'line 2: merge.strict is not a setting. The nearest one is gates.strict, which goes under [gates].',
  ],
  ['[test]\nagent = "pi"', 'line 2: test.agent is not a setting. The nearest one is agent, which goes above'],
  ['constructor = 1', 'line 1: constructor is not a setting.'],
  ['gates.protected = ["main, dev"]', 'line 1: gates.protected has "main, dev", which is taken as one name.'],
  ['gates.protected = ["Main"]', 'line 1: gates.protected has "Main", which does not protect main.'],
  ['gates.protected = ["v[0-9]"]', 'line 1: gates.protected has "v[0-9]", which no branch can match.'],
  ['gates.protected = ["origin/main"]', 'line 1: gates.protected has "origin/main", which is not how'],
  ['worktrees.dir = "..\\trees"', 'line 1: worktrees.dir has a backslash'],
  ['worktrees.dir = "$HOME/trees"', 'line 1: worktrees.dir starts with a variable'],
  ['tmux.colours.pr = "FF8800"', 'line 1: tmux.colours.pr needs a #, as in "#ff8800".'],
])('%j gets a warning', (text, warning) => {
  expect(parse(text).warnings).toEqual([expect.stringContaining(`.ad.toml, ${warning}`)]);
});

test('of two spellings of a key the exact one counts, and the other is named', () => {
  expect(parse('[gates]\nno-verify = false\nno_verify = true')).toEqual({
    settings: { gates: { no_verify: true } },
    warnings: ['.ad.toml, line 2: gates.no-verify is ignored, since no_verify is the same setting.'],
  });
});

// Plays gh and GitHub over the bare repository beside it. It refuses any flag or field that gh-usage.json lacks.
const { execFileSync } = require('node:child_process');
const { appendFileSync, readFileSync, writeFileSync } = require('node:fs');
const { join } = require('node:path');
const { parseArgs } = require('node:util');
const usage = require('./gh-usage.json');

const [hub, noun, verb, ...args] = process.argv.slice(2);
const file = join(hub, 'github.json');
const github = JSON.parse(readFileSync(file, 'utf8'));
const git = (repository, ...rest) =>
  execFileSync('git', ['-C', join(hub, `${repository}.git`), ...rest], { encoding: 'utf8' }).trim();

function fail(message, code = 1) {
  console.error(message);
  process.exit(code);
}

function answer(pull, fields) {
  const source = `${pull.headRepositoryOwner.login}/app`;
  const headRefOid = pull.headRefOid ?? git(source, 'rev-parse', `refs/heads/${pull.headRefName}`);
  const entry = (field) =>
    usage.fields.includes(field)
      ? [field, { ...pull, headRefOid }[field]]
      : fail(`Unknown JSON field: ${field}`);
  return Object.fromEntries(fields.split(',').map(entry));
}

appendFileSync(join(hub, 'calls'), `${verb}\n`);
if (github.fault) fail(...github.fault);
if (noun !== 'pr' || !usage.flags[verb]) fail(`unknown command ${noun} ${verb}`);
const options = Object.fromEntries(Object.entries(usage.flags[verb]).map(([name, type]) => [name, { type }]));
const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
const selected = () =>
  github.pulls.find(({ number, url }) => [String(number), url].includes(positionals[0])) ??
  fail('Could not resolve to a PullRequest');

if (verb === 'view') console.log(JSON.stringify(answer(selected(), values.json)));
if (verb === 'list') {
  const pulls = github.pulls.filter(({ headRefName }) => headRefName === values.head).reverse();
  console.log(JSON.stringify(pulls.map((pull) => answer(pull, values.json))));
}
if (verb === 'create') {
  const number = github.pulls.length + 1;
  const [headRefName, login = 'acme'] = values.head.split(':').reverse();
  const url = `https://github.example/acme/app/pull/${number}`;
  git('acme/app', 'fetch', '-q', join(hub, login, 'app.git'), `${headRefName}:refs/pull/${number}/head`);
  github.pulls.push({
    number,
    url,
    state: 'OPEN',
    title: values.title,
    body: values['body-file'] === '-' ? readFileSync(0, 'utf8') : '',
    isDraft: values.draft ?? false,
    createdAt: new Date().toISOString(),
    baseRefName: values.base,
    headRefName,
    isCrossRepository: login !== 'acme',
    headRepository: { name: 'app' },
    headRepositoryOwner: { login },
    reviewDecision: '',
    statusCheckRollup: [],
  });
  writeFileSync(file, JSON.stringify(github));
  console.log(url);
}
if (verb === 'merge') {
  const pull = selected();
  const { headRefOid } = answer(pull, 'headRefOid');
  if (values['match-head-commit'] !== headRefOid) fail('Head branch was modified');
  const tree = git('acme/app', 'merge-tree', '--write-tree', pull.baseRefName, headRefOid);
  const commit = git('acme/app', 'commit-tree', '-p', pull.baseRefName, '-m', pull.title, tree);
  git('acme/app', 'update-ref', `refs/heads/${pull.baseRefName}`, commit);
  Object.assign(pull, { state: 'MERGED', headRefOid });
  writeFileSync(file, JSON.stringify(github));
}

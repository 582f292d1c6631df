import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { FIXTURES } from '../../support/recordings.ts';

/** All model-labelled. `{main}` is a checkout on main and `{task}` a worktree on feat/x. They are never run. */
const RECORDED = readFileSync(join(FIXTURES, 'gate-cases.jsonl'), 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));

const OK = 'git commit -m "feat: a"';

/** By the branch of the working directory, then by the gate that stops them, or `allow`. */
const MORE = {
  main: {
    'main-commit': [
      `/usr/bin/git -c user.name=x --no-pager commit -m "feat: a"`,
      `g"i"t c\\ommit --amend --no-edit`,
      `G=git; $G commit -m "feat: a"`,
      `a=gi; \${a}t commit -m "feat: a"`,
      `sudo -u me timeout 5 nice -n 2 command ${OK}`,
      `for f in a b; do git add $f && ${OK}; done`,
      `save() { git commit -m "$1"; }; save "feat: a"`,
      `eval '${OK}'`,
      `sh <<'EOF'\n${OK}\nEOF`,
      `echo '${OK}' | bash`,
      `bash -euo pipefail -c '${OK}'`,
      `echo "$(${OK})"`,
      `echo \`${OK}\``,
      `cat <<EOF\n$(${OK})\nEOF`,
      `case x in x) ${OK};; esac`,
      `cd {task} | cat; ${OK}`,
      `cd {task} & ${OK}`,
      `cd {task} && cd - && ${OK}`,
      `pushd {task}; popd; ${OK}`,
      `mkdir new && cd new && ${OK}`,
      `git checkout -- README.md && ${OK}`,
      `git checkout README.md && ${OK}`,
      `git checkout feat/old -- README.md && ${OK}`,
      `git switch -c y && git switch - && ${OK}`,
      `git -C {task} switch -c y && ${OK}`,
      'git commit -m --dry-run',
      'git cherry-pick feat/x',
      'git ci -m "feat: a"',
      'git save',
    ],
    test: ['git merge feat/x', 'git merge --ff-only feat/x', 'git pull . feat/x', 'git merge "$BRANCH"'],
    destructive: [
      'git push --force-with-lease',
      'git branch --delete --force a',
      'git branch -df a',
      'git worktree remove -f ../x',
    ],
    allow: [
      `git checkout -qb y && ${OK}`,
      `git checkout feat/old && ${OK}`,
      `(git switch -c y) && ${OK}`,
      `git checkout --detach && ${OK}`,
      `git branch -m y && ${OK}`,
      `git worktree add ../new -b y && cd ../new && ${OK}`,
      `d={task}; cd "$d" || exit 1; ${OK}`,
      `{ cd {task}; }; ${OK}`,
      `env -C {task} ${OK}`,
      `cd "$(some tool)" && ${OK}`,
      `cd "$(mktemp -d)" && git init && git commit -m first`,
      `save() { ${OK}; }`,
      `# ${OK}`,
      `cat <<'EOF'\n$(${OK})\nEOF`,
      `bash -n -c '${OK}'`,
      'command -v git commit',
      'git commit -h',
      'git help commit',
      'git log --grep commit',
      'git cherry-pick --abort',
      'git merge origin/main',
      'git merge --abort',
      'git merge feat/old',
      'node scripts/codex-companion.mjs task "look"',
    ],
  },
  'feat/x': {
    'main-commit': [
      `git checkout main && ${OK}`,
      `git --git-dir={main}/.git --work-tree={main} commit -m "feat: a"`,
      `GIT_DIR={main}/.git ${OK}`,
      `git -C {main} -C src commit -m "feat: a"`,
    ],
    'commit-lint': [
      'git commit -mwip',
      'git commit --mess wip',
      'git commit -m wip -m "feat: in the body"',
      `git commit -m $'wip\\n\\nbody'`,
      'm="wip"; git commit -m "$m"',
      'git commit -F - <<< wip',
      'printf "%s\\n" wip | git commit -F -',
      `cat > m.txt <<EOF\nwip\nEOF\ngit commit -F m.txt`,
      'git add . && git commit -F README.md',
      'git commit -m "wip" -m "$(date)"',
      'git commit -m "feat:no space"',
      'git commit -m "feature: unknown type"',
    ],
    'no-verify': [
      'git commit --no-veri -m "feat: a"',
      'git commit -anm "feat: a"',
      'git push --no-verify',
      'git rebase --no-verify main',
      `HUSKY=0 ${OK}`,
      `export LEFTHOOK=0; ${OK}`,
      `GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=core.hooksPath GIT_CONFIG_VALUE_0=/x ${OK}`,
      'git -c CORE.HOOKSPATH=/dev/null ci -m "feat: a"',
      'git config core.hooksPath /dev/null',
      'git config set hook.ad-pre-commit.enabled false',
    ],
    destructive: [
      'git push -uf origin HEAD',
      'git push --force-with-lease origin HEAD:main',
      'git push --force-with-lease --force',
      'git push origin :main',
      'git push --mirror',
      'git reset --har',
      'git clean -xdf',
      'git checkout -f main',
      'git switch --discard-changes main',
      'git restore --staged --worktree :/',
      'git restore --source=HEAD~ -- ./',
      'cd src && git checkout -- ..',
      'git stash clear',
      'rm -fr src',
      'rm -r -f -- src',
      'rm --recursive --force .git',
      '\\rm -Rf *',
      'rm -rf ~',
      'rm -rf /',
      'rm -rf /tmp/*',
      'rm -rf ../other',
      'rm -rf dist/../src',
      'rm -rf src/build',
      'rm -rf {dist,src}',
      'rm -rf "$UNSET"/',
      'rm -rf ~/build',
      'ls | xargs rm -rf',
      'find . -type d -exec rm -rf {} +',
    ],
    'pr-skill': ['gh -R a/b pr create', 'gh pr new --title --help', 'bash -c "gh pr create"'],
    test: ['gh pr merge --squash', 'git checkout main && git merge feat/x'],
    'codex-write': ['node "$ROOT/scripts/codex-companion.mjs" task "add --write support"'],
    allow: [
      'git commit -m "feat(api)!: drop v1"',
      'git commit -m "fix: API crash"',
      'git commit -m "fix: mention --no-verify" -m -n',
      'git commit -mfix:\\ nothing',
      'git commit --no-verify --verify -m "feat: a"',
      'git commit -m "feat: add $THING"',
      'git commit --fixup HEAD',
      'git commit -C HEAD~',
      './write-message && git commit -F README.md',
      'git merge -n main',
      'git -c core.hooksPath=x log',
      'git config core.hooksPath',
      'git config core.hooksPath .githooks',
      'HUSKY=0 npm ci',
      'git push --force-with-lease=feat/x --force-if-includes',
      'git push -fn',
      'git push -o -f',
      'git push origin --delete feat/x',
      'git reset --soft HEAD~ && git reset -- --hard',
      'git clean -fdn',
      'git restore --staged .',
      'git checkout -p .',
      'git stash && git stash pop',
      'git rm -r --cached .',
      'rm -rf dist/* packages/*/node_modules .pytest_cache',
      'rm -rf {dist,build}',
      'rm -rf {task}/dist "$PWD/coverage"',
      'rm -rf /tmp/scratch-$$ "$TMPDIR/x"',
      't=$(mktemp -d); trap \'rm -rf "$t"\' EXIT',
      'find . -name __pycache__ -exec rm -rf {} +',
      'find . -name node_modules | xargs rm -rf',
      'docker run --rm -it image',
      'node scripts/codex-companion.mjs task --write "do it"',
      'node scripts/codex-companion.mjs review',
      'gh issue create --title "pr create"',
    ],
  },
};

export const CASES = [
  ...RECORDED,
  ...Object.entries(MORE).flatMap(([branch, byGate]) =>
    Object.entries(byGate).flatMap(([gate, commands]) => {
      const expect = { allow: 'allow', destructive: 'ask' }[gate] ?? 'deny';
      return commands.map((command) => ({ command, branch, gate, expect }));
    }),
  ),
];

/** The repository that the cases speak of, with the gates on for everyone. */
export async function stageCases(box) {
  await box.initRepo({ 'src/build/index.ts': '', '.ad.toml': '[test]\ncommand = "true"\n' });
  const task = join(box.home, 'task');
  await box.git('branch', 'feat/old');
  await box.git('worktree', 'add', '-q', '-b', 'feat/x', task);
  await box.commit(task, { 'x.ts': '' }, 'feat: add x');
  await box.git('config', 'alias.ci', 'commit -a');
  await box.git('config', 'alias.save', '!git add . && git ci -m "chore: save"');
  await box.ad('init');
  await box.ad('trust');
  return ({ command, branch }) => ({
    command: command.replaceAll('{main}', box.repo).replaceAll('{task}', task),
    directory: branch === 'main' ? box.repo : task,
  });
}

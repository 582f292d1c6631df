import { join } from 'node:path';
import { shellLine } from '../../src/text/shell.ts';
import { ROOT } from './sandbox.ts';
import { workplace } from './setup.ts';

/** A workplace whose origin is a local bare repository, with a stand-in for gh. Its tests fail while `broken` exists. */
export async function onGitHub() {
  const box = await workplace();
  const hub = join(box.root, 'hub');
  const origin = join(hub, 'acme/app.git');
  const file = join(hub, 'github.json');
  box.settings('[test]\ncommand = "test ! -e broken"\n');
  box.write(file, '{"pulls":[]}');
  const standIn = shellLine(['node', join(ROOT, 'test/support/gh-stand-in.cjs'), hub]);
  box.write(join(box.bin, 'gh'), `#!/bin/sh\nexec ${standIn} "$@"\n`);
  await box.git('clone', '-q', '--bare', box.repo, origin);
  await box.git('remote', 'add', 'origin', origin);
  await box.git('push', '-qu', 'origin', 'main');
  const state = () => JSON.parse(box.read(file));
  const change = (fields) => box.write(file, JSON.stringify({ ...state(), ...fields }));
  const github = {
    hub,
    origin,
    pulls: () => state().pulls,
    failWith: (...fault) => change({ fault }),
    edit: (fields) => change({ pulls: state().pulls.map((pull) => ({ ...pull, ...fields })) }),
    tip: (branch, repository = origin) =>
      box.git('-C', repository, 'for-each-ref', '--format=%(objectname)', `refs/heads/${branch}`),
    open: (head) => box.must('gh', ['pr', 'create', '--base=main', `--head=${head}`, '--title=feat: theirs']),
    /** Someone else adds a commit to a branch, which starts from main if it is new. */
    async push(branch, files, repository = origin) {
      const clone = await box.must('mktemp', ['-d']);
      await box.git('clone', '-q', repository, clone);
      await box.run('git', ['-C', clone, 'switch', branch]);
      await box.commit(clone, files, 'feat: theirs');
      await box.git('-C', clone, 'push', '-q', 'origin', `HEAD:refs/heads/${branch}`);
    },
  };
  return { box, github };
}

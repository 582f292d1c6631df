import { execFileSync } from 'node:child_process';
import { join } from 'node:path';

export const HOST = 'github.example';
/** The account that gh is signed in to. */
export const VIEWER = 'dev';

/** GitHub for the repository acme/app: what it holds, and what people do on its website. */
export class Site {
  /** Each account's permission. Anyone else is a stranger, and a name that ends in `[bot]` is a bot. */
  people = { [VIEWER]: 'WRITE', writer: 'WRITE', reader: 'READ' };
  /** Branch protection: `checks` names the required ones, `review` asks for an approval, `upToDate` for the base's tip. */
  rules = {};
  /** Off, as for a fine-grained token. */
  canReadChecks = true;
  /** Every request so far, as the name of its GraphQL operation, or its method and path. */
  requests = [];
  runs = [];
  /** By number, each with `title` and `body`. */
  issues = {};
  limit = undefined;
  #pulls = [];
  #serial = 0;

  constructor(box) {
    this.box = box;
    this.hub = join(box.root, 'hub');
    this.origin = join(this.hub, 'acme/app.git');
  }

  pulls() {
    return this.#pulls;
  }

  /** Left out, the newest. */
  pull(number = this.#pulls.length) {
    return this.#pulls[number - 1];
  }

  /** Sets GraphQL fields of a pull request, in place of those that would be worked out. */
  edit(fields, number) {
    Object.assign(this.pull(number), fields);
  }

  /** A branch's commit, or the empty string. */
  tip(branch, repository = this.origin) {
    return this.git(repository, 'for-each-ref', '--format=%(objectname)', `refs/heads/${branch}`);
  }

  /** Returns the fork's folder. */
  fork(owner) {
    const folder = join(this.hub, owner, 'app.git');
    this.git(this.origin, 'clone', '-q', '--bare', '.', folder);
    return folder;
  }

  /** Someone else adds a commit to a branch, which starts from main if it is new. */
  async push(branch, files, repository = this.origin) {
    const { box } = this;
    const clone = join(box.env.TMPDIR, `clone-${++this.#serial}`);
    await box.git(
      'clone',
      '-q',
      `--branch=${this.tip(branch, repository) ? branch : 'main'}`,
      repository,
      clone,
    );
    await box.commit(clone, files, 'feat: theirs');
    await box.git('-C', clone, 'push', '-q', 'origin', `HEAD:refs/heads/${branch}`);
  }

  /** `head` is a branch, or `owner:branch`. */
  open(head, { base = 'main', title = 'feat: theirs', body = '', draft = false } = {}) {
    const [headRefName, owner = 'acme'] = head.split(':').reverse();
    const number = this.#pulls.length + 1;
    const pull = {
      ...{ id: `PR_${number}`, number, url: `https://${HOST}/acme/app/pull/${number}`, state: 'OPEN' },
      ...{ title, body, isDraft: draft, createdAt: new Date().toISOString() },
      ...{ baseRefName: base, headRefName, owner, reviews: [], threads: [], comments: [] },
    };
    if (!this.headOf(pull)) throw new Error(`Head sha can't be blank, Head ref must be a branch`);
    this.#pulls.push(pull);
    return pull;
  }

  /** While it is open, a pull request follows its branch. */
  headOf(pull) {
    const source = join(this.hub, pull.owner, 'app.git');
    const tip = pull.state === 'OPEN' && this.tip(pull.headRefName, source);
    if (tip && tip !== pull.head) {
      this.git(this.origin, 'fetch', '-q', source, `+${tip}:refs/pull/${pull.number}/head`);
      pull.head = tip;
    }
    return pull.head;
  }

  /** `strategy` is `squash`, `rebase` or `merge`. Returns the base's new tip. */
  merge(strategy = 'squash', number = undefined) {
    const pull = this.pull(number);
    const [base, head] = [this.tip(pull.baseRefName), this.headOf(pull)];
    const git = (...args) => this.git(this.origin, ...args);
    let result;
    if (strategy === 'rebase') {
      const scratch = join(this.box.env.TMPDIR, `rebase-${++this.#serial}`);
      git('worktree', 'add', '-q', '--detach', scratch, head);
      this.git(scratch, 'rebase', '-q', '--force-rebase', base);
      result = this.git(scratch, 'rev-parse', 'HEAD');
      git('worktree', 'remove', scratch);
    } else {
      const parents = strategy === 'merge' ? ['-p', base, '-p', head] : ['-p', base];
      const tree = git('merge-tree', '--write-tree', base, head);
      result = git('commit-tree', ...parents, '-m', `${pull.title} (#${pull.number})`, tree);
    }
    git('update-ref', `refs/heads/${pull.baseRefName}`, result);
    pull.state = 'MERGED';
    return result;
  }

  close(number) {
    this.edit({ state: 'CLOSED' }, number);
  }

  /**
   * Adds a run of an Actions job; the same name again is a re-run. `result` is a conclusion such as `failure`, or
   * `queued`, or `billing` for a job that never started. `workflow: null` makes it another app's check.
   */
  check(name, result, { commit = this.headOf(this.pull()), ...more } = {}) {
    const run = { workflow: 'CI', event: 'pull_request', log: '', ...this.#stamp('CR'), ...more };
    this.runs.push({ ...run, name, result, commit });
  }

  /** Sets a commit status, as services outside Actions do: `success`, `failure`, `error` or `pending`. */
  status(name, result, { commit = this.headOf(this.pull()), description = null } = {}) {
    this.runs = this.runs.filter((run) => !(run.isStatus && run.name === name && run.commit === commit));
    this.runs.push({ ...this.#stamp('SC'), isStatus: true, name, result, commit, description });
  }

  /** `state` is `approved`, `changes_requested`, `commented`, `dismissed` or `pending`. */
  review(author, state, body = '', { number } = {}) {
    const review = { ...this.#stamp('PRR'), author, state: state.toUpperCase(), body };
    this.pull(number).reviews.push(review);
    return review;
  }

  /** Starts a thread on a line, and returns it. Set its `isResolved` to resolve it. */
  inline(author, path, line, body, { number, ...more } = {}) {
    const thread = { ...this.#stamp('PRRT'), path, line, isResolved: false, comments: [] };
    this.pull(number).threads.push(thread);
    this.reply(thread, author, body, more);
    return thread;
  }

  reply(thread, author, body, more = {}) {
    thread.comments.push({ ...this.#stamp('PRRC'), author, body, ...more });
  }

  comment(author, body, { number, ...more } = {}) {
    this.pull(number).comments.push({ ...this.#stamp('IC'), author, body, ...more });
  }

  /** Refuses every request for so many seconds; 0 ends that. */
  rateLimit(seconds, kind = 'primary') {
    this.limit = { kind, seconds, until: Date.now() + seconds * 1000 };
  }

  git(folder, ...args) {
    const env = { ...this.box.env, GIT_COMMITTER_NAME: 'GitHub' };
    const options = { env, encoding: 'utf8', stdio: 'pipe', ...this.box.user };
    return execFileSync('git', ['-c', 'safe.bareRepository=all', '-C', folder, ...args], options).trim();
  }

  /** GitHub's times are whole seconds, so each event gets a second of its own. */
  #stamp(prefix) {
    const serial = ++this.#serial;
    return {
      serial,
      id: `${prefix}_${serial}`,
      time: new Date(Date.UTC(2026, 0, 1, 0, 0, serial)).toISOString(),
    };
  }
}

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { connection, FieldError } from './github-graphql.ts';
import { HOST, VIEWER } from './github-site.ts';

const UNPAID =
  'The job was not started because recent account payments have failed or your spending limit needs to be increased.';
const PASSED = ['success', 'neutral', 'skipped'];
const forbidden = () => new FieldError('FORBIDDEN', 'Resource not accessible by personal access token');
const canWrite = (site, login) => ['WRITE', 'MAINTAIN', 'ADMIN'].includes(site.people[login]);

/** The site as GitHub's GraphQL API shows it. */
export function schemaOf(site) {
  function node({ id }) {
    const hasId = (each) => each.id === id;
    if (id.startsWith('CR_')) return checkOf(site.runs.find(hasId));
    if (id.startsWith('PR_')) return pullOf(site, site.pulls().find(hasId));
    const threads = site.pulls().flatMap((pull) => pull.threads);
    return threadOf(site, threads.find(hasId));
  }
  return {
    node,
    nodes: ({ ids }) => ids.map((id) => node({ id })),
    repository: ({ owner, name }) => repositoryOf(site, owner, name),
    // gh asks which features the server has.
    __type: { fields: [{ name: 'event' }] },
    createPullRequest({ input: { headRefName, baseRefName, ...wording } }) {
      try {
        return { pullRequest: site.open(headRefName, { ...wording, base: baseRefName }) };
      } catch (error) {
        return new FieldError('UNPROCESSABLE', error.message);
      }
    },
    mergePullRequest({ input: { pullRequestId, mergeMethod, expectedHeadOid } }) {
      const pull = site.pulls().find(({ id }) => id === pullRequestId);
      if (expectedHeadOid && expectedHeadOid !== site.headOf(pull))
        return new FieldError('UNPROCESSABLE', 'Head branch was modified. Review and try the merge again.');
      site.merge(mergeMethod.toLowerCase(), pull.number);
      return { clientMutationId: null };
    },
  };
}

function issueOf(site, number) {
  const issue = site.issues[number];
  if (!issue)
    return new FieldError(
      'NOT_FOUND',
      `Could not resolve to an issue or pull request with the number of ${number}.`,
    );
  return {
    __typename: 'Issue',
    id: `I_${number}`,
    number,
    url: `https://${HOST}/acme/app/issues/${number}`,
    state: 'OPEN',
    stateReason: null,
    ...issue,
  };
}

function repositoryOf(site, owner, name) {
  if (!existsSync(join(site.hub, owner, `${name}.git`)))
    return new FieldError('NOT_FOUND', `Could not resolve to a Repository with the name '${owner}/${name}'.`);
  const pulls = owner === 'acme' ? site.pulls() : [];
  return {
    ...{ id: `R_${owner}`, databaseId: 1, name, owner: { id: owner, login: owner }, description: '' },
    ...{ url: `https://${HOST}/${owner}/${name}`, viewerPermission: site.people[VIEWER] ?? 'READ' },
    ...{ hasIssuesEnabled: true, hasWikiEnabled: false, defaultBranchRef: { name: 'main' } },
    ...{ mergeCommitAllowed: true, rebaseMergeAllowed: true, squashMergeAllowed: true },
    sshUrl: `git@${HOST}:${owner}/${name}.git`,
    parent: () => (owner === 'acme' ? null : repositoryOf(site, 'acme', name)),
    issue: ({ number }) => issueOf(site, number),
    issueOrPullRequest: ({ number }) => issueOf(site, number),
    pullRequest: ({ number }) =>
      pulls[number - 1]
        ? pullOf(site, pulls[number - 1])
        : new FieldError('NOT_FOUND', `Could not resolve to a PullRequest with the number of ${number}.`),
    pullRequests({ headRefName, states, ...page }) {
      const found = pulls.filter(
        (pull) =>
          (!headRefName || pull.headRefName === headRefName) && (!states || states.includes(pull.state)),
      );
      return connection(found.reverse().map((pull) => pullOf(site, pull)))(page);
    },
    collaborators({ login }) {
      if (!canWrite(site, VIEWER))
        return new FieldError('FORBIDDEN', 'You do not have permission to view repository collaborators.');
      return { edges: site.people[login] ? [{ permission: site.people[login], node: { login } }] : [] };
    },
  };
}

function pullOf(site, pull) {
  const head = site.headOf(pull);
  const runs = site.runs.filter(({ commit }) => commit === head);
  const checks = runs.map((run) => (site.canReadChecks || run.isStatus ? checkOf(run) : forbidden()));
  const statusCheckRollup = runs.length > 0 ? { contexts: connection(checks) } : null;
  return {
    __typename: 'PullRequest',
    headRefOid: head,
    isCrossRepository: pull.owner !== 'acme',
    headRepository: { id: `R_${pull.owner}`, name: 'app', nameWithOwner: `${pull.owner}/app` },
    headRepositoryOwner: { __typename: 'User', id: pull.owner, login: pull.owner, name: '' },
    reviewDecision: decisionOn(site, pull),
    mergeStateStatus: () => mergeStateOf(site, pull, runs),
    commits: connection([{ commit: { oid: head, statusCheckRollup } }]),
    ...pull,
    reviews: connection(pull.reviews.map((review) => remarkOf(site, review))),
    reviewThreads: connection(pull.threads.map((thread) => threadOf(site, thread))),
    comments: connection(pull.comments.map((comment) => remarkOf(site, comment))),
  };
}

function decisionOn(site, { reviews }) {
  const counted = reviews.filter(
    ({ author, state }) => canWrite(site, author) && !['COMMENTED', 'PENDING'].includes(state),
  );
  const latest = [...new Map(counted.map(({ author, state }) => [author, state])).values()];
  const decision = ['CHANGES_REQUESTED', 'APPROVED'].find((state) => latest.includes(state));
  return decision ?? (site.rules.review ? 'REVIEW_REQUIRED' : null);
}

function mergeStateOf(site, pull, runs) {
  const { checks = [], review, upToDate } = site.rules;
  const succeeds = (...args) => {
    try {
      site.git(site.origin, ...args, `refs/heads/${pull.baseRefName}`, pull.head);
      return true;
    } catch {
      return false;
    }
  };
  const passes = (name) => PASSED.includes(runs.findLast((run) => run.name === name)?.result);
  if (pull.state !== 'OPEN') return 'UNKNOWN';
  if (!succeeds('merge-tree', '--write-tree')) return 'DIRTY';
  if (upToDate && !succeeds('merge-base', '--is-ancestor')) return 'BEHIND';
  if (!checks.every(passes) || (review && decisionOn(site, pull) !== 'APPROVED')) return 'BLOCKED';
  return runs.every(({ name }) => passes(name)) ? 'CLEAN' : 'UNSTABLE';
}

function checkOf({ id, serial, time, name, result, workflow, event, isStatus, description = null }) {
  const url = `https://${HOST}/acme/app/actions/runs/${serial}/job/${serial}`;
  if (isStatus) {
    const state = result.toUpperCase();
    return {
      __typename: 'StatusContext',
      id,
      context: name,
      state,
      description,
      targetUrl: url,
      isRequired: false,
      createdAt: time,
    };
  }
  const [isQueued, isUnpaid] = [result === 'queued', result === 'billing'];
  const note = {
    annotationLevel: 'FAILURE',
    message: isUnpaid ? UNPAID : 'Process completed with exit code 1.',
  };
  return {
    ...{ __typename: 'CheckRun', id, databaseId: serial, name, detailsUrl: url, isRequired: false },
    status: isQueued ? 'QUEUED' : 'COMPLETED',
    conclusion: isQueued ? null : isUnpaid ? 'FAILURE' : result.toUpperCase(),
    ...{
      startedAt: isQueued ? null : time,
      completedAt: isQueued ? null : time,
      title: null,
      summary: description,
    },
    checkSuite: { workflowRun: workflow && { event, workflow: { name: workflow } } },
    steps: connection(workflow && !isUnpaid && !isQueued ? [{}] : []),
    annotations: connection(workflow && (isUnpaid || result === 'failure') ? [note] : []),
  };
}

function threadOf(site, { comments, ...thread }) {
  return {
    ...{ __typename: 'PullRequestReviewThread', originalLine: thread.line, isOutdated: false, ...thread },
    comments: connection(comments.map((comment) => remarkOf(site, comment))),
  };
}

/** A review, or a comment of either kind. */
function remarkOf(site, { author, time, ...remark }) {
  const isBot = author.endsWith('[bot]');
  const access = { authorCanPushToRepository: canWrite(site, author) };
  return {
    ...{ state: 'SUBMITTED', isMinimized: false, url: `https://${HOST}/acme/app#${remark.id}`, ...remark },
    author: { __typename: isBot ? 'Bot' : 'User', login: author.replace('[bot]', '') },
    authorAssociation: site.people[author] ? 'COLLABORATOR' : 'NONE',
    ...{ ...access, pullRequestReview: access, viewerDidAuthor: author === VIEWER },
    ...{ createdAt: time, publishedAt: remark.state === 'PENDING' ? null : time },
  };
}

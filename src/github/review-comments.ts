import * as z from 'zod/mini';
import { plain } from '../text/plain.ts';
import { type Address, addressOf, graphql, PAGE_INFO, pageOf } from './api.ts';
import type { PullRequest } from './pull-request.ts';
import { writersAmong } from './writers.ts';

export interface ReviewComment {
  /** It stays the same when the comment is edited. */
  id: string;
  /** `approval` is what an approving review says. */
  kind: 'review' | 'approval' | 'inline' | 'comment';
  author: string;
  url: string;
  /** When it was published. */
  time: string;
  path?: string;
  /** Nothing for a comment on a whole file. If the code has changed since, the line that it was written on. */
  line?: number;
  text: string;
}

const REMARK = `id url body createdAt publishedAt isMinimized viewerDidAuthor authorAssociation
  author { __typename login }`;
const remarkSchema = z.object({
  id: z.string(),
  url: z.string(),
  body: z.string(),
  createdAt: z.string(),
  publishedAt: z.nullable(z.string()),
  isMinimized: z.boolean(),
  viewerDidAuthor: z.boolean(),
  authorAssociation: z.string(),
  author: z.nullable(z.object({ __typename: z.string(), login: z.string() })),
});
type Remark = z.infer<typeof remarkSchema>;

const access = { authorCanPushToRepository: z.boolean() };
const reviewSchema = z.extend(remarkSchema, { state: z.string(), ...access });
const inlinePage = pageOf(
  z.extend(remarkSchema, { state: z.string(), pullRequestReview: z.nullable(z.object(access)) }),
);
const INLINE = `nodes { ${REMARK} state pullRequestReview { authorCanPushToRepository } } ${PAGE_INFO}`;

const line = z.nullable(z.int());
const threadSchema = z.object({
  ...{ id: z.string(), isResolved: z.boolean(), path: z.string(), line, originalLine: line },
  comments: inlinePage,
});
type Thread = z.infer<typeof threadSchema>;

const LISTS = {
  reviews: `${REMARK} state authorCanPushToRepository`,
  reviewThreads: `id isResolved path line originalLine comments(first: 100) { ${INLINE} }`,
  comments: REMARK,
};
type List = keyof typeof LISTS;

const listsSchema = z.object({
  reviews: z.optional(pageOf(reviewSchema)),
  reviewThreads: z.optional(pageOf(threadSchema)),
  comments: z.optional(pageOf(remarkSchema)),
});

/**
 * What people who can write to the repository have said, oldest first. All that the signed-in user wrote is left
 * out: the agent posts as that user, and could leave off any mark that was meant to tell the two apart.
 */
export async function reviewComments(
  cwd: string,
  { url }: Pick<PullRequest, 'url'>,
): Promise<ReviewComment[]> {
  const address = addressOf(url);
  const pages = await loadLists(cwd, address);
  const found: ReviewComment[] = [];
  const add = (kind: ReviewComment['kind'], remark: Remark, place = {}) => {
    const { id, url, body, publishedAt, createdAt } = remark;
    const time = publishedAt ?? createdAt;
    found.push({ id, kind, author: loginOf(remark), url, time, ...place, text: plain(body).trim() });
  };

  for (const review of pages.flatMap(({ reviews }) => reviews?.nodes ?? []).filter(counts)) {
    if (review.authorCanPushToRepository && !['PENDING', 'DISMISSED'].includes(review.state))
      add(review.state === 'APPROVED' ? 'approval' : 'review', review);
  }
  for (const thread of pages.flatMap(({ reviewThreads }) => reviewThreads?.nodes ?? [])) {
    if (thread.isResolved) continue;
    const place = { path: thread.path, line: thread.line ?? thread.originalLine ?? undefined };
    for (const comment of (await loadThread(cwd, address, thread)).filter(counts)) {
      if (comment.state !== 'PENDING' && comment.pullRequestReview?.authorCanPushToRepository)
        add('inline', comment, place);
    }
  }
  const comments = pages.flatMap((page) => page.comments?.nodes ?? []).filter(counts);
  // No other association proves anything: a member or a collaborator may have leave only to read.
  const isOwners = ({ authorAssociation }: Remark) => authorAssociation === 'OWNER';
  const writers = await writersAmong(cwd, address, comments.filter((each) => !isOwners(each)).map(loginOf));
  for (const comment of comments) {
    if (isOwners(comment) || writers.includes(loginOf(comment))) add('comment', comment);
  }
  return found.sort((a, b) => Date.parse(a.time) - Date.parse(b.time));
}

function counts({ author, viewerDidAuthor, isMinimized, body }: Remark): boolean {
  return author?.__typename === 'User' && !viewerDidAuthor && !isMinimized && body.trim() !== '';
}

function loginOf({ author }: Remark): string {
  return author?.login ?? '';
}

/** Each request gets the next page of every list that has one. */
async function loadLists(
  cwd: string,
  { host, ...variables }: Address,
): Promise<z.infer<typeof listsSchema>[]> {
  const schema = z.object({ repository: z.object({ pullRequest: listsSchema }) });
  const pages: z.infer<typeof listsSchema>[] = [];
  let wanted = Object.keys(LISTS) as List[];
  while (wanted.length > 0) {
    const fields = wanted.map((list) => {
      const after = JSON.stringify(pages.at(-1)?.[list]?.next ?? null);
      return `${list}(first: 100, after: ${after}) { nodes { ${LISTS[list]} } ${PAGE_INFO} }`;
    });
    const query = `query Remarks($owner: String!, $name: String!, $number: Int!) {
      repository(owner: $owner, name: $name) { pullRequest(number: $number) { ${fields.join('\n')} } }
    }`;
    const page = (await graphql(cwd, host, { query, variables, schema })).data.repository.pullRequest;
    pages.push(page);
    wanted = wanted.filter((list) => page[list]?.next);
  }
  return pages;
}

const THREAD = {
  query: `query Thread($id: ID!, $after: String) { node(id: $id) {
    ... on PullRequestReviewThread { comments(first: 100, after: $after) { ${INLINE} } }
  } }`,
  schema: z.object({ node: z.object({ comments: inlinePage }) }),
};

async function loadThread(
  cwd: string,
  { host }: Address,
  thread: Thread,
): Promise<Thread['comments']['nodes']> {
  let page = thread.comments;
  const comments = [...page.nodes];
  while (page.next) {
    const { data } = await graphql(cwd, host, { ...THREAD, variables: { id: thread.id, after: page.next } });
    page = data.node.comments;
    comments.push(...page.nodes);
  }
  return comments;
}

import * as z from 'zod/mini';
import { Failure } from '../errors.ts';
import { type GhResult, ghFailure, isRateLimit, RateLimited, tryGh } from './run.ts';

/** Where a pull request is. */
export interface Address {
  host: string;
  owner: string;
  name: string;
  number: number;
}

export function addressOf(url: string): Address {
  const [, host, owner, name, number] = /^https?:\/\/([^/]+)\/([^/]+)\/([^/]+)\/pull\/(\d+)/.exec(url) ?? [];
  if (host && owner && name) return { host, owner, name, number: Number(number) };
  throw new Failure(`${url} is not the URL of a pull request.`);
}

export interface Reply extends Omit<GhResult, 'stdout'> {
  /** 0 if GitHub did not answer. */
  status: number;
  body: string;
}

/** One request through `gh api`, which unlike gh's other commands shows the status and the headers. */
export async function request(cwd: string, host: string, args: string[], input?: string): Promise<Reply> {
  const { stdout, ...result } = await tryGh(cwd, ['api', '--include', `--hostname=${host}`, ...args], {
    input,
  });
  const head = stdout.split('\r\n\r\n', 1)[0] ?? '';
  if (isRateLimit(result.complaint)) throw new RateLimited(waitNamedIn(head));
  return {
    ...result,
    status: Number(/^HTTP\S+ (\d+)/.exec(head)?.[1] ?? 0),
    body: stdout.slice(head.length + 4),
  };
}

function waitNamedIn(head: string): number | undefined {
  const header = (name: string) => new RegExp(`^${name}: (.*)$`, 'im').exec(head)?.[1];
  const seconds = Number(header('retry-after'));
  if (seconds) return seconds * 1000;
  if (header('x-ratelimit-remaining') !== '0') return undefined;
  // By GitHub's clock, since ours may be wrong.
  const now = Date.parse(header('date') ?? '') || Date.now();
  return Number(header('x-ratelimit-reset')) * 1000 - now || undefined;
}

const errorSchema = z.object({
  type: z.optional(z.string()),
  path: z.optional(z.array(z.union([z.string(), z.number()]))),
});
const partialSchema = z.object({ errors: z.array(errorSchema).check(z.minLength(1)) });

interface Query<T> {
  query: string;
  variables: Record<string, unknown>;
  schema: z.ZodMiniType<T>;
  /** Matches the dotted paths of fields that the token need not be allowed to read. */
  optional?: RegExp;
}

/** `isPartial` says that an optional field was refused, and so is null. */
export async function graphql<T>(
  cwd: string,
  host: string,
  { query, variables, schema, optional }: Query<T>,
): Promise<{ data: T; isPartial: boolean }> {
  const input = JSON.stringify({ query, variables });
  const { ok, status, body, complaint } = await request(cwd, host, ['graphql', '--input=-'], input);
  const isExcused = ({ type, path = [] }: z.infer<typeof errorSchema>) =>
    (type === 'FORBIDDEN' || type === 'INSUFFICIENT_SCOPES') && optional?.test(path.join('.'));
  if (!ok && !(status === 200 && partialSchema.safeParse(jsonIn(body)).data?.errors.every(isExcused)))
    throw ghFailure('api', complaint);
  return { data: readAnswer(z.object({ data: schema }), body).data, isPartial: !ok };
}

export function readAnswer<T>(schema: z.ZodMiniType<T>, json: string): T {
  const { success, data, error } = schema.safeParse(jsonIn(json));
  if (success) return data;
  throw new Failure("gh's answer is not what was asked for.", {
    code: 'gh_failed',
    fault: 'machine',
    cause: error,
    hint: 'Update gh, then try again.',
  });
}

function jsonIn(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export const PAGE_INFO = 'pageInfo { hasNextPage endCursor }';

export interface Page<T> {
  nodes: T[];
  /** The cursor of the next page, if there is one. */
  next: string | undefined;
}

/** One page of a list, without the items that GitHub withheld. */
export function pageOf<T>(item: z.ZodMiniType<T>): z.ZodMiniType<Page<T>> {
  const pageInfo = z.object({ hasNextPage: z.boolean(), endCursor: z.nullable(z.string()) });
  return z.pipe(
    z.object({ nodes: z.array(z.nullable(item)), pageInfo }),
    z.transform(({ nodes, pageInfo: { hasNextPage, endCursor } }) => ({
      nodes: nodes.filter((node) => node !== null),
      next: (hasNextPage && endCursor) || undefined,
    })),
  );
}

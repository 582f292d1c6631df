import * as z from 'zod/mini';
import { type Address, graphql } from './api.ts';

const MOST_AT_ONCE = 50;

const edge = z.object({ permission: z.string(), node: z.object({ login: z.string() }) });
const schema = z.object({
  repository: z.record(z.string(), z.nullable(z.object({ edges: z.array(edge) }))),
});

/** Those of `logins` who can write to the repository. GitHub tells only someone who can, so for others it is nobody. */
export async function writersAmong(
  cwd: string,
  { host, owner, name }: Address,
  logins: string[],
): Promise<string[]> {
  const unasked = [...new Set(logins)];
  const writers: string[] = [];
  while (unasked.length > 0) {
    const fields = unasked
      .splice(0, MOST_AT_ONCE)
      .map(
        (login, at) =>
          `p${at}: collaborators(login: ${JSON.stringify(login)}, first: 1) { edges { permission node { login } } }`,
      );
    const query = `query Writers($owner: String!, $name: String!) {
      repository(owner: $owner, name: $name) { ${fields.join('\n')} }
    }`;
    const optional = /^repository\.p\d+/;
    const { data } = await graphql(cwd, host, { query, variables: { owner, name }, schema, optional });
    for (const { permission, node } of Object.values(data.repository).flatMap((found) => found?.edges ?? []))
      if (['WRITE', 'MAINTAIN', 'ADMIN'].includes(permission)) writers.push(node.login);
  }
  return writers;
}

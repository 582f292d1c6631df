import type { Settings } from '../../config/schema.ts';
import type { Call } from '../shell/call.ts';
import type { GitCall } from './git-call.ts';
import type { CheckoutFacts, RepositoryFacts } from './world.ts';

/** What the gates need to know of the session, which they cannot look up themselves. */
export interface PullRequestFacts {
  skillActive: boolean;
  url: string | undefined;
}

/** One call of an agent's command, with all that a gate may ask about it. */
export interface JudgedCall {
  call: Call;
  git: GitCall | undefined;
  /** The checkout that it acts in, if any. */
  place: CheckoutFacts | undefined;
  /** The checkout that the agent is in. */
  home: CheckoutFacts | undefined;
  settings: Settings;
  world: RepositoryFacts;
  /** Nothing before it in the command can have changed a file. */
  isFirst: boolean;
  pullRequest(): Promise<PullRequestFacts>;
}

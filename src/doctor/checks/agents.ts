import {
  type Agent,
  knownAdapters,
  locate,
  requireAgent,
  wantsHooks,
  warningsAbout,
} from '../../agents/choose.ts';
import { loadProject } from '../../config/load.ts';
import type { Settings } from '../../config/schema.ts';
import { caller, homeFolder } from '../../host/caller.ts';
import { capture } from '../../host/run.ts';
import { versionIn } from '../../text/versions.ts';
import { asFinding, broken, complaintOf, type Finding, fine, note, warning } from '../finding.ts';
import { knownRepositories, quietly, userSettings } from '../known.ts';

const START_MS = 20_000;

export async function checkAgents(): Promise<Finding[]> {
  const user = userSettings();
  const projects = await Promise.all(
    (await knownRepositories()).map((each) => loadProject(each, quietly).catch(() => undefined)),
  );
  const everySettings = [user, ...projects.flatMap((project) => project?.settings ?? [])];
  const chosen = new Set(everySettings.flatMap(chosenIn));
  const missing = new Map(everySettings.flatMap(missingIn).map((each) => [each.subject, each]));
  // Only the user's own settings say what is started: a repository's command needs trust.
  const installed = knownAdapters(user).flatMap((adapter) => (!adapter.plain && locate(adapter, user)) || []);
  const tried = await Promise.all(
    installed.map(async (agent) => ({
      subject: agent.adapter.name,
      ...(await checkAgent(agent, chosen.has(agent.adapter.name))),
    })),
  );
  // Agents also read settings from the repository that they work in.
  const places = [{ directory: homeFolder(), settings: user }];
  for (const project of projects)
    if (project) places.push({ directory: project.repository.root, settings: project.settings });
  const warned = await Promise.all(installed.map((agent) => checkSettingsOf(agent, places)));
  const findings = [...missing.values(), ...tried.flatMap((finding, at) => [finding, ...(warned[at] ?? [])])];
  return findings.length > 0 ? findings : [note('none is on PATH, so a new task gets a shell')];
}

async function checkSettingsOf(
  agent: Agent,
  places: { directory: string; settings: Settings }[],
): Promise<Finding[]> {
  const { env } = caller();
  const { name } = agent.adapter;
  const found = await Promise.all(
    places.map(({ directory, settings }) =>
      warningsAbout(
        { ...agent, args: settings.agents?.[name]?.args ?? [] },
        { directory, env, hooks: wantsHooks(env) },
      ),
    ),
  );
  return [...new Set(found.flat())].map((detail) => ({ subject: name, ...warning(detail) }));
}

function chosenIn({ agent, kinds = {} }: Settings): string[] {
  return [agent, ...Object.values(kinds).map((kind) => kind.agent)].flatMap(
    (name) => name?.toLowerCase() ?? [],
  );
}

function missingIn(settings: Settings): Finding[] {
  return chosenIn(settings).flatMap((name) => {
    try {
      requireAgent(name, settings);
      return [];
    } catch (error) {
      return { subject: name, ...asFinding(error) };
    }
  });
}

async function checkAgent({ adapter, program, definition }: Agent, isChosen: boolean): Promise<Finding> {
  // Nothing says what `--version` would make a program of the user's own do.
  if (definition) return fine(`your own, at ${program}`);
  const result = await capture(program, ['--version'], { timeout: START_MS }).catch(() => ({
    code: 127,
    stdout: '',
    stderr: 'it, or its interpreter, cannot be run',
  }));
  if (result.code !== 0)
    return (isChosen ? broken : warning)(`${program} does not start: ${complaintOf(result)}`);
  const version = versionIn(result.stdout || result.stderr) ?? 'an unknown version';
  if (!adapter.testedVersion) return note(`${version}; ad is untested against the real program`);
  if (version === adapter.testedVersion) return fine(`${version}, the tested version`);
  return warning(
    `${version}, and ad was tested with ${adapter.testedVersion}. If a state looks wrong, "ad explain" shows why.`,
  );
}

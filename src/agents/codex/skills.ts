import { appendFileSync, lstatSync, mkdirSync, readlinkSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { rememberOriginal, restoreOriginal } from '../../config/install-manifest.ts';
import { rememberRepository } from '../../config/repositories.ts';
import { hasCode } from '../../errors.ts';
import type { Repository } from '../../git/repository.ts';
import { listWorktrees } from '../../git/worktrees.ts';
import { asText, linesOf, readBytes, rewriteBytes } from '../../host/bytes.ts';
import { ifPresent, isWithin, readText, realPath, removeIfEmpty } from '../../host/files.ts';
import { homeWord } from '../../host/home.ts';
import { assetPath } from '../../store/installed-assets.ts';
import type { Leftover } from '../plugin.ts';
import { PLUGIN_NAME, qualifiedSkill } from '../skills.ts';
import { codexHome } from './config.ts';

const PLUGIN = 'codex';

export function invokeSkill(skill: string, text: string): string | undefined {
  const name = qualifiedSkill(PLUGIN, skill);
  return name && `$${name} ${text}`;
}

export function invokesOurSkill(prompt: string | undefined): boolean {
  return prompt?.startsWith(`$${PLUGIN_NAME}:`) ?? false;
}

export function configFile(): string {
  return resolve(codexHome(), 'config.toml');
}

function skillsLink(worktree: string): string {
  return join(realPath(join(worktree, '.agents', 'skills')), PLUGIN_NAME);
}

function excludeFile({ commonDir }: Repository): string {
  return join(commonDir, 'info', 'exclude');
}

/** No flag loads a skill, so ours are linked in beside the project's own, out of git's sight. */
export function linkSkills(worktree: string, repository: Repository): void {
  const link = skillsLink(worktree);
  if (!isWithin(link, worktree)) return;
  try {
    const existing = lstatSync(link, { throwIfNoEntry: false });
    if (existing && !existing.isSymbolicLink()) return;
    // An earlier link may lead to an installation that has moved.
    rmSync(link, { force: true });
    // Codex loads neither of two skills with the same name.
    if (isPluginEnabled()) return;
    mkdirSync(dirname(link), { recursive: true });
    exclude(repository, `/${relative(worktree, link)}`);
    symlinkSync(assetPath('adapters', PLUGIN, 'skills'), link);
  } catch (error) {
    // The project has a file in the way, or another launch has just made the link.
    if (!hasCode(error, 'EEXIST', 'ENOTDIR', 'ENOENT')) throw error;
  }
}

function isPluginEnabled(): boolean {
  const tables = (readText(configFile()) ?? '').split(/^\s*\[/m);
  return tables.some(
    (table) => table.startsWith(`plugins."${PLUGIN_NAME}@`) && !/^\s*enabled\s*=\s*false/m.test(table),
  );
}

function exclude(repository: Repository, pattern: string): void {
  const file = excludeFile(repository);
  const lines = (readText(file) ?? '').split('\n');
  if (lines.includes(pattern)) return;
  rememberRepository(repository);
  rememberOriginal('exclude', file);
  mkdirSync(dirname(file), { recursive: true });
  appendFileSync(file, `${lines.at(-1) ? '\n' : ''}${pattern}\n`);
}

/** The links to our skills in a repository's worktrees, and the lines that hide them from git. */
export async function skillLeftovers(repository: Repository): Promise<Leftover[]> {
  const worktrees = (await listWorktrees(repository)).map(({ directory }) => directory);
  const patterns = worktrees.map((worktree) => `/${relative(worktree, skillsLink(worktree))}`);
  return [
    ...worktrees.filter((worktree) => isOurs(skillsLink(worktree))).map(linkIn),
    ...excluded(excludeFile(repository), new Set([`/.agents/skills/${PLUGIN_NAME}`, ...patterns])),
  ];
}

function isOurs(link: string): boolean {
  const isLink = ifPresent(() => lstatSync(link))?.isSymbolicLink() ?? false;
  return isLink && readlinkSync(link).endsWith('/adapters/codex/skills');
}

function linkIn(worktree: string): Leftover {
  const link = skillsLink(worktree);
  return {
    action: `Remove the link ${homeWord(link)}`,
    remove() {
      rmSync(link);
      // Folders that the project reaches through links of its own stay.
      if (dirname(link) !== join(worktree, '.agents', 'skills')) return;
      removeIfEmpty(dirname(link));
      removeIfEmpty(dirname(dirname(link)));
    },
  };
}

function excluded(file: string, patterns: Set<string>): Leftover[] {
  const lines = () => linesOf(readBytes(file) ?? '');
  const patternOf = (line: string) => asText(line).trimEnd();
  const found = lines()
    .map(patternOf)
    .filter((pattern) => patterns.has(pattern));
  if (found.length === 0) return [];
  const remove = () => {
    rewriteBytes(
      file,
      lines()
        .filter((line) => !patterns.has(patternOf(line)))
        .join(''),
    );
    restoreOriginal(file);
  };
  return [{ action: `Remove from ${homeWord(file)}: ${found.join(', ')}`, remove }];
}

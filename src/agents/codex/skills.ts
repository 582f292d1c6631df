import { appendFileSync, lstatSync, mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { rememberOriginal } from '../../config/install-manifest.ts';
import { rememberRepository } from '../../config/repositories.ts';
import { hasCode } from '../../errors.ts';
import type { Repository } from '../../git/repository.ts';
import { isWithin, readText, realPath } from '../../host/files.ts';
import { assetPath } from '../../store/installed-assets.ts';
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

export function skillsLink(worktree: string): string {
  return join(realPath(join(worktree, '.agents', 'skills')), PLUGIN_NAME);
}

export function excludeFile({ commonDir }: Repository): string {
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

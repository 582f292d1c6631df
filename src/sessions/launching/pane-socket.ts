import { lstatSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { Failure } from '../../errors.ts';
import { digest } from '../../store/digest.ts';
import { statePath } from '../../store/paths.ts';

/** macOS allows a socket's path 104 bytes. */
const PATH_LIMIT = 100;

export function paneSocketName(launchId: string): string {
  return `${launchId.slice(0, 13)}.sock`;
}

/** `$AD_SOCKET`: one path per launch, so that the path says who reports. Makes its folder, for the owner only. */
export function paneSocketPath(launchId: string): string {
  const name = paneSocketName(launchId);
  const fits = Buffer.byteLength(statePath('sockets', name)) <= PATH_LIMIT;
  const folder = fits ? statePath('sockets') : `/tmp/ad-sockets-${digest(statePath())}`;
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  if (!fits && lstatSync(folder).uid !== process.getuid?.())
    throw new Failure(`${folder} belongs to another user.`);
  return join(folder, name);
}

import { readdirSync } from 'node:fs';
import { join } from 'node:path';

const MAKERS = join(import.meta.dirname, 'generated');

/** Every file that is made from another, by its path. Each module in `generated/` makes some. */
export async function generatedFiles(): Promise<Record<string, string>> {
  const makers: { files?: () => Record<string, string> }[] = await Promise.all(
    readdirSync(MAKERS).map((name) => import(join(MAKERS, name))),
  );
  return Object.assign({}, ...makers.map((maker) => maker.files?.()));
}

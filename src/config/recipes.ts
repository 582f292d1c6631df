import * as z from 'zod/mini';
import recipes from '../../worktrees/recipes.json';

interface Recipe {
  /** It applies if one of these exists… */
  files: string[];
  /** …with a line that matches this… */
  containing?: string;
  /** …and package.json has this script. */
  script?: string;
  command: string;
}

export interface Inferred {
  command: string;
  /** The file that suggested it. */
  file: string;
}

type ReadFile = (name: string) => Promise<string | undefined>;

const packageSchema = z.object({ scripts: z.record(z.string(), z.string()) });

/** The command of the first recipe that fits the project's files. */
export async function inferCommand(
  purpose: keyof typeof recipes,
  read: ReadFile,
): Promise<Inferred | undefined> {
  const candidates: Recipe[] = recipes[purpose];
  for (const { files, containing, script, command } of candidates) {
    for (const file of files) {
      const text = await read(file);
      if (text === undefined || (containing && !new RegExp(containing, 'm').test(text))) continue;
      if (!script || hasScript(await read('package.json'), script)) return { command, file };
    }
  }
  return undefined;
}

function hasScript(manifest: string | undefined, name: string): boolean {
  if (manifest === undefined) return false;
  try {
    const script = packageSchema.safeParse(JSON.parse(manifest.trimStart())).data?.scripts[name];
    // `npm init` writes a test script that only says there is none.
    return script !== undefined && !script.includes('no test specified');
  } catch {
    // Running the script will show what is wrong with the file; skipping it would wave the work through.
    return true;
  }
}
